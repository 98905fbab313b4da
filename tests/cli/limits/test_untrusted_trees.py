"""A stranger's pull request, under every command that reads a tree."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.output.samples import LOCKSTEP, SM90, SM100, example

ATTEST = "attest grouped-order --target sm90 --verdict passed --note ran"
READ_KERNELS = [
    *(f"check --base HEAD~ -v --full --format {f}" for f in ("text", "json", "sarif", "github")),
    *("report", "report --title", "port --base HEAD~", "port --feature grouped-order"),
    *("audit -v", "audit --format markdown", "audit --format json", f"diff {SM90} --full"),
    *("waive --all --reason known", ATTEST, "port --feature grouped-order --write"),
]
READ_TABLES = ["table", "table --row *", "table --format json"]
READ_SOURCES = [
    *("targets", "targets --format json", "targets gpu/a.h", "targets gpu/a.h --format json")
]
DISCOVER = ["discover", "discover --format json", "init --dry-run"]
COMMANDS = [*READ_SOURCES, *READ_TABLES, *DISCOVER, *READ_KERNELS]
ONE_OF_EACH = [
    *("check", "report", "audit", f"diff {SM90}", "table", "targets gpu/a.h", "discover"),
    *("init --dry-run", *READ_KERNELS[-3:]),
]

TARGET = '\n[target.hopper]\narch = "sm_90"\nsources = ["gpu/*.cu"]\n'
TABLE, SOURCE = "tilekit/engines.py", "gpu/a.cu"
STORE = "    tl.store(c + rows"
OBEYED = re.compile(r"[\0-\b\v-\x1f\x7f-\x9f\u202e]|##(vso)?\[|^\s*::\w+::forged", re.M)
PAYLOADS = ["\x1b[2J\x9b\u202e", "##[error]forged ##vso[x]", "\n::error::forged\n"]


@pytest.fixture
def library(tree):
    example(tree).write({"lockstep.toml": tree.read("lockstep.toml") + TARGET})
    tree.write({SOURCE: '#include "a.h"\n__global__ void k() {}\n', "gpu/a.h": "int a;\n"})
    tree.commit().edit(SM90, STORE, "    tl.debug_barrier()\n" + STORE)
    return tree.commit()


@pytest.fixture
def outside(tree):
    """A folder beside the root, and the list of what lockstep has opened in it."""
    folder, opened = tree.root.parent / "outside", []
    folder.mkdir()
    _WATCHED[str(folder.resolve())] = opened
    yield folder, opened
    _WATCHED.clear()


_WATCHED = {}


def _note_opens(event, arguments):
    if _WATCHED and event in ("open", "os.scandir") and isinstance(arguments[0], str | os.PathLike):
        for folder, opened in _WATCHED.items():
            if os.path.realpath(arguments[0]).startswith(folder):
                opened.append(arguments[0])


sys.addaudithook(_note_opens)


def run_all(tree, commands=COMMANDS):
    return {command: tree.run(*command.split()) for command in commands}


def test_every_command_works_on_the_library_and_runs_none_of_it(library):
    trap = f"open({str(library.root / 'ran')!r}, 'w')\n"
    for path in (TABLE, SM90, SM100, "tilekit/__init__.py", "tilekit/orders.py"):
        library.write({path: library.read(path) + trap})
    modules = ("click", "msgspec", "libcst", "tree_sitter", "sitecustomize", "json", "setup")
    library.write({f"{name}.py": trap for name in modules})
    assert [c for c, done in run_all(library).items() if done.code not in (0, 1)] == []
    script = Path(sys.executable).with_name("lockstep")
    assert subprocess.run([script, "table", "--no-cache"], cwd=library.root).returncode == 0
    assert not (library.root / "ran").exists()


@pytest.mark.parametrize("payload", PAYLOADS, ids=["escapes", "inner", "leading"])
def test_no_text_of_the_tree_is_obeyed(library, payload):
    literal = f'"""{payload}"""'
    for path in (SM90, SM100):
        library.edit(path, STORE, f"    note({literal})\n{STORE}")
        library.write({path.replace("matmul_", f"{payload}_"): library.read(path).encode()})
    library.edit(TABLE, '"matmul_blackwell"', literal)
    library.edit(TABLE, "orders: tuple", f"remark: str = {literal}\n    orders: tuple")
    library.write({f"gpu/{payload}.cu": '#include "a.h"\n'}).link(f"l{payload}/a.cu", "../gpu/a.cu")
    library.commit().edit(SM90, STORE, f"    tl.fence({literal})\n{STORE}").commit(payload + "fix")
    done = run_all(library)
    assert "forged" in done["audit -v"].out or "[2J" in done["audit -v"].out
    assert [c for c, (_, out, err) in done.items() if OBEYED.search(out + err)] == []


@pytest.mark.parametrize(
    "path",
    [
        *(SM100, TABLE, SOURCE, "gpu/a.h", "gpu", "tilekit/kernels", "tilekit/orders.py"),
        *("lockstep.toml", "lockstep-waivers.toml", "lockstep-evidence.toml"),
        *(".gitattributes", "pyproject.toml", "LICENSE"),
    ],
)
def test_a_link_out_of_the_root_is_neither_read_nor_written(library, outside, path):
    (folder, opened), inside = outside, library.root / path
    if not inside.exists():
        inside.write_text("version = 1\n")
    inside.rename(folder / "moved")
    before = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    library.link(path, os.path.relpath(folder / "moved", inside.parent)).commit()
    opened.clear()
    run_all(library, [*ONE_OF_EACH, "init"])
    assert opened == []
    assert {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()} == before


@pytest.mark.parametrize("absolute", [False, True])
@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("lockstep.toml", "[family.matmul]", 'extends = ["OUT/r.toml"]\n[family.matmul]'),
        ("lockstep.toml", '"tilekit/kernels/matmul_', '"OUT/matmul_'),
        ("lockstep.toml", 'pattern = "', f'members = ["{SM90}", "OUT/matmul_sm90.py"]\n# "'),
        ("lockstep.toml", '"tilekit/engines', '"OUT/matmul_sm90'),
        ("lockstep.toml", '"tilekit/kernels/{kernel}', '"OUT/{kernel}'),
        ("lockstep.toml", '"gpu/*.cu"]', '"gpu/*.cu", "OUT/*.h"]\ninclude-dirs = ["OUT"]'),
        ("lockstep.toml", '"gpu/*.cu"]', '"gpu/*.cu"]\nmanifest.file = "OUT/r.toml"'),
        (SOURCE, '"a.h"', '"../OUT/a.h"'),
        (SOURCE, '"a.h"', '"OUT/a.h"'),
    ],
)
def test_a_path_out_of_the_root_is_not_read(library, outside, absolute, path, old, new):
    folder, opened = outside
    for name in ("r.toml", "a.h", "matmul_sm90.py", "matmul_sm100.py"):
        (folder / name).write_text("version = 1\n")
    library.edit(path, old, new.replace("OUT", str(folder) if absolute else "../outside"))
    opened.clear()
    run_all(library, ONE_OF_EACH)
    assert opened == []


def test_a_revision_is_never_an_option(library):
    with_rev = [c for c in COMMANDS if not c.startswith("waive")]
    asked = [f"{c} --rev" for c in with_rev] + ["audit --since", "port --commit"]
    asked += [f"{c} --base" for c in ("check", "report", "port", "waive --prune")]
    for command, done in run_all(library, [f"{c}=--output=written" for c in asked]).items():
        assert (done.code, "git knows no commit" in done.err) == (2, True), command
    assert library.git("status", "--porcelain") == ""


DAMAGE = {
    "binary": lambda data: b"\x7fELF\0\0\0\1" + data,
    "huge": lambda data: data + b"\n" * 2**23,
    "conflicted": lambda data: b"<<<<<<< ours\n" + data + b"=======\n>>>>>>> theirs\n",
}
CHECKS = [*READ_KERNELS[:6], "waive --all --reason known", "waive --prune"]


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    ("path", "commands"),
    [(SM90, READ_KERNELS), (TABLE, CHECKS + READ_TABLES), (SOURCE, CHECKS + READ_SOURCES[2:])],
    ids=["member", "table", "source"],
)
def test_a_damaged_file_is_named_and_is_no_pass(library, damage, path, commands):
    library.write({path: DAMAGE[damage]((library.root / path).read_bytes())})
    done = run_all(library, commands)
    assert [c for c, (code, _, err) in done.items() if code != 2 or path not in err] == []


def test_a_half_written_member_is_named(library):
    library.write({SM90: library.read(SM90) + "launch(\n"})
    done = run_all(library, ["check -v --full", "report", "port", "audit", f"diff {SM90}"])
    assert [c for c, (_, out, err) in done.items() if "half-written" not in out + err] == []


def test_an_audit_of_a_family_that_matches_nothing_is_no_pass(library):
    done = library.edit("lockstep.toml", "matmul_{", "mistyped_{").run("audit")
    assert (done.code, "family.matmul" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("line", "is_piped"),
    [
        *((line, False) for line in ("// \x1b[2J", "// ##[error]", "::error file=a::forged;")),
        *((line, True) for line in ("::cuda::wait();", "::error_code(a);", "\f// Größe")),
    ],
)
def test_a_patch_that_a_log_would_obey_goes_only_to_a_file(tree, tmp_path, line, is_piped):
    kernel = f"void f() {{\n  {line}\n  load(a, 1);\n}}\n".encode()
    rules = '[family.f]\nmembers = ["a.cu", "b.cu"]\n'
    tree.write({"a.cu": kernel, "b.cu": kernel, "lockstep.toml": rules}).commit()
    done = tree.edit("a.cu", "a, 1", "a, 2").run("port")
    assert (done.code, line in done.out) == (0 if is_piped else 2, is_piped)
    with (tmp_path / "patch").open("wb") as patch:
        subprocess.run([*LOCKSTEP, "port"], cwd=tree.root, stdout=patch, check=True)
    tree.git("apply", tmp_path / "patch")
    assert tree.read("a.cu") == tree.read("b.cu")


def test_ctrl_c_during_the_imports_is_quiet():
    script = """if True:
        import sys
        def interrupt(event, arguments):
            if event == "import" and arguments[0] == "msgspec":
                raise KeyboardInterrupt
        sys.addaudithook(interrupt)
        import lockstep.cli.main
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (-signal.SIGINT, b"")


def test_a_closed_pipe_is_quiet(library):
    for command in ("audit", f"diff {SM90}", "table", "targets", *DISCOVER[::2], ATTEST):
        reading, writing = os.pipe()
        os.close(reading)
        arguments = [*LOCKSTEP, *command.split()]
        done = subprocess.run(arguments, cwd=library.root, stdout=writing, stderr=subprocess.PIPE)
        os.close(writing)
        assert done.stderr == b"", command
