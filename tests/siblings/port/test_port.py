import codecs
import subprocess
import sys

import pytest

from tests.siblings.changes.siblings import CUDA, PYTHON, family, replaced

STORE = "  tile[col] = in[offset];\n"
BARRIER = (STORE, f"{STORE}  // All must have stored.\n  __syncthreads();  // Then sum.\n")
COPY = "gpu.copy(source, start, size=width, cached=True)"
TALL = (
    "gpu.copy(\n        source,\n        start,\n        size=width,\n        cached=True,\n    )"
)
LOOP = "        tile = gpu.step(tile, stage)\n        gpu.trace(stage)\n"
GUARDED = "        if stage < width:\n" + LOOP.replace("        ", "            ")
GUARD = "  if (col < cols) {\n    out[offset] = tile[col] / total;\n  }\n"

# An edit that must come out in the sibling letter for letter.
VERBATIM = {
    "comments": ("cu", BARRIER),
    "tokens": ("cu", ("int offset = row *", "int64_t offset = int64_t(row) *")),
    "comment on a change": (
        "cu",
        ("  int col = threadIdx.x;", "  // Why.\n  int col = lane();  // 32"),
    ),
    "paragraph": ("cu", (STORE, f"{STORE}\n  wait();\n\n")),
    "removal": ("cu", (GUARD, "")),
    "unwrap": ("cu", (GUARD, "  out[offset] = tile[col] / total;\n")),
    "wrap": ("cu", (STORE, f"  if (col < kTile) {{\n  {STORE}  }}\n")),
    "else": ("cu", ("total;\n  }\n", "total;\n  } else {\n    idle();\n  }\n")),
    "first line": ("cu", ('#include "tiles.cuh"\n', '#define TILES 2\n#include "tiles.cuh"\n')),
    "python wrap": ("py", (LOOP, GUARDED)),
    "python dedent": ("py", ("        gpu.trace", "    gpu.trace")),
    "after a block": ("py", ("    result[row]", "    gpu.sync()\n    result[row]")),
    "end of a block": ("py", (LOOP, f"{LOOP}        gpu.sync()\n")),
    "last line": ("py", ("[row] = tile\n", "[row] = tile\n    gpu.done()\n")),
    "wrapped anew": ("py", (COPY, TALL.replace("cached=True", "cached=False"))),
    "string": ("py", ("    return tile", '    gpu.asm("""\n  nop\n""")\n    return tile')),
    "rust": ("rs", ("    dispatch(", "    assert!(blocks > 0);\n    dispatch(")),
}


@pytest.mark.parametrize(("suffix", "edit"), VERBATIM.values(), ids=VERBATIM)
def test_the_sibling_gets_the_edit_as_it_was_made(tree, suffix, edit):
    source, sibling = family(tree, suffix)
    wanted = replaced(tree.read(sibling), [edit])
    assert tree.edit(source, *edit).run("port", "--write").code == 0
    assert tree.read(sibling) == wanted
    assert not tree.loud()
    assert tree.run("port", "--write") == (0, "", "nothing to port\n")


# What the sibling has of its own, the edit, and what the sibling must then hold.
ADAPTED = {
    "local": (
        ("start", "base"),
        ("    return tile", "    gpu.check(start, tile.start)  # the start\n    return tile"),
        "    gpu.check(base, tile.start)  # the start\n",
    ),
    "target": (
        ("import gpu", "import gpu"),
        ("    result[row]", '    gpu.log("kernel_sm90")  # SM90 is done\n    result[row]'),
        '    gpu.log("kernel_sm100")  # SM100 is done\n',
    ),
    "tabs": (("    ", "\t"), (LOOP, GUARDED), "\t\tif stage < width:\n\t\t\ttile = gpu.step"),
    "two spaces": (("    ", "  "), (LOOP, GUARDED), "\n    if stage < width:\n      tile = gpu"),
    "one to a line": (
        (COPY, TALL),
        ("cached=True", "cached=True, aligned=16"),
        "        cached=True,\n        aligned=16,\n    )",
    ),
    "own argument": (
        ("cached=True", "cached=True, spin=4"),
        ("size=width", "size=width - 1"),
        "size=width - 1, cached=True, spin=4)",
    ),
    "own comment": (
        ("row * width", "row * width  # in elements"),
        ("row * width", "gpu.int64(row) * width"),
        "gpu.int64(row) * width  # in elements\n",
    ),
}


@pytest.mark.parametrize(("theirs", "edit", "wanted"), ADAPTED.values(), ids=ADAPTED)
def test_the_sibling_keeps_its_own_ways(tree, theirs, edit, wanted):
    source, sibling = family(tree, "py", theirs=[theirs])
    assert tree.edit(source, *edit).run("port", "--write").code == 0
    assert wanted in tree.read(sibling)
    assert not tree.loud()


@pytest.mark.parametrize(("begun", "code"), [("aligned=16", 0), ("eager=False", 1)])
def test_a_half_done_port_is_finished_or_left_and_never_doubled(tree, begun, code):
    source, sibling = family(tree, "py")
    tree.edit(source, "cached=True", "cached=True, aligned=16, eager=False")
    assert tree.edit(sibling, "True", f"True, {begun}").run("port", "--write").code == code
    assert tree.read(sibling).count(begun) == 1
    assert bool(tree.loud()) == bool(code)


def test_a_new_helper_and_its_import_come_along(tree):
    source, sibling = family(tree, "py")
    edits = [
        ("import gpu\n", "import gpu\nimport math\n"),
        ("def load", 'def pad(n):\n    """Round up."""\n    return math.ceil(n)\n\n\ndef load'),
        ("size=width", "size=pad(width)"),
    ]
    tree.write({source: replaced(PYTHON, edits).encode()}).run("port", "--write")
    assert tree.read(sibling) == tree.read(source).replace("sm90", "sm100")


def test_a_macro_keeps_its_backslashes(tree):
    macro = ("constexpr", "#define FLUSH(x) \\\n  commit(x); \\\n  release(x);\nconstexpr")
    source, sibling = family(tree, "cu", [macro], [macro])
    tree.edit(source, "release(x);", "release(x); \\\n  __syncwarp();").run("port", "--write")
    assert "  release(x); \\\n  __syncwarp();\nconstexpr" in tree.read(sibling)


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "latin-1": lambda text: text.encode("latin-1"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no final newline": lambda text: text.rstrip().encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 3).encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("name", ["sm100.cu", "- é sm100.cu"])
def test_patch_and_write_keep_the_bytes_and_the_mode(tree, save, name):
    text = f"// Größe\n{CUDA}"
    rules = f'[family.scale]\nmembers = {{ a = "sm90.cu", b = "{name}" }}\n'
    tree.write({"lockstep.toml": rules, "sm90.cu": text, name: save(text)})
    (file := tree.root / name).chmod(0o755)
    tree.commit().edit("sm90.cu", *BARRIER).edit("sm90.cu", "/ total", "* total")
    wanted = save(tree.read("sm90.cu"))

    patch = subprocess.run(
        [sys.executable, "-m", "lockstep", "port"], cwd=tree.root, capture_output=True
    )
    assert file.read_bytes() == save(text)
    subprocess.run(["git", "apply"], cwd=tree.root, input=patch.stdout, check=True)
    assert file.read_bytes() == wanted

    tree.git("checkout", "--", name)
    assert tree.run("port", "--write").code == 0
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (wanted, 0o755)


LEFT = {
    "order matters": (
        ("  float total", "  tile[col] *= 2;\n  float total"),
        BARRIER,
        "has code of its own there",
    ),
    "own code under it": (
        ("    out[offset]", "    note(col);\n    out[offset]"),
        (GUARD, "  out[offset] = tile[col] / total;\n"),
        "sm100's own, under other guards",
    ),
    "encoding": (
        ("kTile = 64;", "kTile = 64;  // é"),
        (STORE, f"{STORE}  wait();  // →\n"),
        "another encoding",
    ),
}


@pytest.mark.parametrize(("theirs", "edit", "why"), LEFT.values(), ids=LEFT)
def test_what_cannot_be_placed_is_left_whole_and_listed(tree, theirs, edit, why):
    source, sibling = family(tree, "cu", theirs=[theirs])
    saved = tree.read(sibling).encode("latin-1")
    tree.write({sibling: saved}).commit().edit(source, *edit).edit(source, "= 64", "= 128")
    result = tree.run("port", "--write")
    assert result.code == 1
    assert f"left to port by hand: {sibling}:1" in result.err and why in result.err
    assert (tree.root / sibling).read_bytes() == saved.replace(b"= 64", b"= 128")
    assert len(tree.loud()) == 1


def test_python_that_would_not_parse_is_not_written(tree):
    source, sibling = family(
        tree, "py", theirs=[("step(tile, stage)", "step(tile, stage, spin=1)")]
    )
    was = tree.read(sibling)
    result = tree.edit(source, "step(tile, stage)", "step(tile, stage, row)").run("port", "--write")
    assert (result.code, tree.read(sibling)) == (1, was)
    assert "would not parse" in result.err


@pytest.mark.parametrize("options", [(), ("--staged",)])
@pytest.mark.parametrize(
    ("attributes", "codec"),
    [("text eol=crlf", "utf-8"), ("text eol=crlf working-tree-encoding=UTF-16LE", "utf-16-le")],
)
def test_a_file_that_git_converts_on_checkout_is_ported_as_saved(tree, options, attributes, codec):
    source, sibling = family(tree, "cu")
    tree.write({".git/info/attributes": f"*.cu {attributes}\n", source: None, sibling: None})
    tree.git("checkout", ".")
    saved = replaced(CUDA, [BARRIER]).replace("\n", "\r\n")
    tree.write({source: saved.encode(codec)}).git("add", source)
    for _ in range(2):
        assert tree.run("port", "--write", *options).code == 0
        assert (tree.root / sibling).read_bytes() == saved.replace("sm90", "sm100").encode(codec)


@pytest.mark.parametrize(("suffix", "code"), [("cu", 0), ("py", 1)])
def test_a_comment_in_a_legacy_encoding_keeps_its_bytes_or_stays_out(tree, suffix, code):
    source, sibling = family(tree, suffix)
    old, added = (STORE, "  wait();  // ") if suffix == "cu" else (LOOP, "    gpu.wait()  # ")
    comment = "同步".encode("gbk")
    text = (
        tree.read(source).encode().replace(old.encode(), f"{old}{added}".encode() + comment + b"\n")
    )
    assert tree.write({source: text}).run("port", "--write").code == code
    assert (comment in (tree.root / sibling).read_bytes()) == (not code)


def test_a_symlink_stays_a_symlink(tree):
    tree.write({"sm90.cu": CUDA, "shared/scale.cu": CUDA}).link("sm100.cu", "shared/scale.cu")
    tree.write({"lockstep.toml": '[family.scale]\npattern = "{target}.cu"\n'}).commit()
    tree.edit("sm90.cu", *BARRIER).run("port", "--write")
    assert (tree.root / "sm100.cu").is_symlink()
    assert tree.read("shared/scale.cu") == tree.read("sm90.cu")


def test_an_edit_that_was_not_read_is_never_overwritten(tree):
    source, sibling = family(tree, "cu")
    tree.edit(source, *BARRIER).git("add", source)
    unstaged = tree.edit(sibling, "= 64", "= 128").read(sibling)
    result = tree.run("port", "--staged", "--write")
    assert (result.code, tree.read(sibling)) == (2, unstaged)
    assert "did not read" in result.err


def test_to_picks_a_member_and_an_edit_made_twice_is_ported_once(tree):
    tree.write({f"{name}.cu": CUDA for name in ("sm80", "sm90", "sm100", "sm120")})
    tree.write({"lockstep.toml": '[family.scale]\npattern = "{target}.cu"\n'}).commit()
    tree.edit("sm80.cu", *BARRIER).edit("sm90.cu", *BARRIER)
    assert "did you mean `sm100`" in tree.run("port", "--to", "sm1000").err
    tree.run("port", "--to", "sm100", "--write")
    assert (tree.read("sm100.cu"), tree.read("sm120.cu")) == (tree.read("sm90.cu"), CUDA)


def test_only_is_not_ported_and_todo_is_without_its_comment(tree):
    source, sibling = family(tree, "cu")
    tree.edit(source, "= 64;", "= 128;  // lockstep: only sm90 -- more registers")
    tree.edit(source, STORE, f"{STORE}  // lockstep: todo sm100 -- no board\n  __syncthreads();\n")
    wanted = tree.read(sibling).replace(STORE, f"{STORE}  __syncthreads();\n")
    tree.run("port", "--write")
    assert tree.read(sibling) == wanted
