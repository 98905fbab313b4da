import re
import tomllib
from textwrap import dedent

import pytest
import yaml

from lockstep.source.families.sets import sibling_sets
from tests.siblings.discover.kernels import body, copies, cuda, discovery, found, python
from tests.siblings.gaps.library import kernel

PAIR = ["gemm_sm100.py", "gemm_sm90.py"]
NAMES = ["gelu", "norm", "rope"]


def grid(layout, targets=("sm90", "sm100")):
    files = {}
    for name in NAMES:
        files |= copies([layout.format(name=name, target=t) for t in targets], subject=name)
    return files


def declared(tree):
    return sorted(sorted(m.location for m in s.members) for s in sibling_sets(tree.facts()))


def uncomment(tree, *starts):
    text = re.sub(rf"(?m)^# (?={'|'.join(map(re.escape, starts))})", "", tree.read("lockstep.toml"))
    tree.write({"lockstep.toml": text})


@pytest.mark.parametrize(
    "layout",
    [
        "k/{target}/{name}.py",
        "k/{target}/prefill_{name}.py",
        "k/{name}_{target}.cu",
        "k/{target}_{name}.cu",
        "k/{target}/{name}_{target}.cu",
        "k/{target}/{name}/kernel.py",
    ],
)
def test_a_layout_is_one_pattern(tree, layout):
    assert tree.write(grid(layout)).run("init").code == 0
    families = tomllib.loads(tree.read("lockstep.toml"))["family"]
    assert list(families.values()) == [{"pattern": layout, "targets": ["sm90", "sm100"]}]


STRANGERS = copies(["sm90/scan.py", "sm100/scan.py"], 100)
TREES = {
    "namesakes with independent code": grid("{target}/{name}.py") | STRANGERS,
    "a stranger among siblings": grid("{target}/{name}.py")
    | copies(["sm80/gemm.py", "sm90/gemm.py"])
    | {"sm80/rope.py": python("other")},
    "two sets of one name": grid("{target}/{name}.py")
    | copies(["sm90/scan.py", "sm100/scan.py"])
    | copies(["sm70/scan.py", "sm80/scan.py"], subject="old"),
    "targets and dtypes": grid("{target}/{name}_f16.py") | grid("{target}/{name}_fp8.py"),
    "one side": copies(["gemm.py", "gemm_rubin.py"]),
    "functions": {"k.cu": cuda("gemv", name="gemv_row") + cuda("gemv", name="gemv_batched")},
    "odd paths": grid('a "b" [c]/{{d}} é\\/{target}/{name}.py'),
    "no ASCII name": copies(["核_sm80.py", "核_sm90.py"]),
}


@pytest.mark.parametrize("files", TREES.values(), ids=TREES)
def test_the_file_resolves_to_the_discovered_sets(tree, files):
    discovered = found(tree.write(files))
    assert tree.run("init").code == 0
    assert declared(tree) == discovered != []
    assert all(family["covered"] for family in discovery(tree)["families"])
    assert tree.run("check").code == 0


def test_a_large_tree_gets_a_short_file_that_says_what_it_lacks(tree):
    for number in range(30):
        name = body(f"name {number}", lines=1)[0].split()[0]
        own = 0 if number < 23 else 10
        tree.write(copies([f"{name}/{name}.py", f"{name}/{name}_fp8.py"], own, subject=name))
    out = tree.write(copies(["gemm.py", "gemm_rubin.py"], 40)).run("init").out
    assert "24 sibling sets in 24 families" in out
    assert "only searched for: 7 sets" in out
    assert "only searched for: 7 sets" in tree.read("lockstep.toml")
    sets = discovery(tree)["families"]
    assert all(s["covered"] == (s["kind"] == "target" or s["similarity"] == 1) for s in sets)
    tree.write({"lockstep.toml": tree.run("init", "--all", "--dry-run").out})
    assert declared(tree) == found(tree)
    assert "only searched for" not in tree.read("lockstep.toml")


@pytest.mark.parametrize(
    "paths",
    [
        ["grouped_gemm_glu_bias.py", "grouped_gemm_glu_rubin.py"],
        ["grouped_gemm_quant.py", "moe_grouped_gemm_quant_rubin.py"],
        ["gemm_sm80.py", "gemm_sm90.py"],
    ],
)
def test_targets_keep_their_names(tree, paths):
    [family] = discovery(tree.write(copies(paths)))["families"]
    tree.run("init")
    [siblings] = sibling_sets(tree.facts())
    assert [member.target for member in siblings.members] == family["targets"]


def test_a_suggested_feature_works_once_uncommented(tree):
    guards = "".join(
        f"    if {name}:\n        step(tile)\n" * 2 for name in ("SPLIT_KV", "IS_SM100", "is_last")
    )
    tree.write(copies(PAIR)).edit(PAIR[0], "(tile):\n", f"(tile):\n    is_last = 1\n{guards}")
    assert "commented out: split-kv." in tree.run("init").out
    assert tree.loud() == []
    uncomment(tree, "[feature", "symbols", "families")
    assert [(f["rule"], f["target"]) for f in tree.loud()] == [("unported-feature", "sm90")]


def test_a_matching_pack_is_mentioned(tree, tmp_path, monkeypatch):
    monkeypatch.setattr("lockstep.core.config.load.PACKS", tmp_path)
    (tmp_path / "other.toml").write_text('[family.x]\npattern = "x_{target}.py"')
    (tmp_path / "ours.toml").write_text(
        '[family.gemm]\nmembers = ["gemm_sm90.py", "gemm_sm100.py"]'
    )
    assert "pack ours matches" in tree.write(copies(PAIR)).run("init").out
    uncomment(tree, "extends")
    assert declared(tree) == [PAIR, PAIR]


def test_links_suggest_a_target(tree):
    tree.write(copies(PAIR) | {"a/k.cu": cuda("k")}).link("b/k.cu", "../a/k.cu").run("init")
    uncomment(tree, "[target", "arch", "sources")
    assert tree.facts().rules.target["linked"].sources == ("b/*.cu",)


def test_the_snippets(tree):
    out = tree.write(copies(PAIR)).run("init").out
    hook, workflow = (
        yaml.safe_load(dedent(block)) for block in re.findall(r"(?m)(?:^  .*\n)+", out)
    )
    assert hook["repos"][0]["hooks"] == [{"id": "lockstep"}]
    assert workflow["jobs"]["check"]["steps"][0]["with"]["fetch-depth"] == 0
    assert "pack" not in out


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("lockstep.toml", "not even TOML"),
        ("pyproject.toml", '[tool.lockstep]\nexclude = ["x"]'),
        ("pyproject.toml", "[tool.lockstep"),
    ],
)
def test_existing_rules_are_never_replaced_or_hidden(tree, path, text):
    result = tree.write(copies(PAIR) | {path: text}).run("init")
    assert result.code == 2
    assert path in result.err
    assert [(file.name, file.read_text()) for file in tree.root.glob("*.toml")] == [(path, text)]


def test_a_dangling_link_is_not_written_through(tree):
    assert tree.write(copies(PAIR)).link("lockstep.toml", "x.toml").run("init").code == 2
    assert not (tree.root / "x.toml").exists()


def test_a_dry_run_prints_the_file(tree):
    printed = (
        tree.write(copies(PAIR) | {"pyproject.toml": "[project]"}).run("init", "--dry-run").out
    )
    assert not (tree.root / "lockstep.toml").exists()
    tree.run("init")
    assert tree.read("lockstep.toml") == printed


def test_no_siblings_no_file(tree):
    assert tree.write({"gemm.py": python("gemm")}).run("init").code == 2
    assert not (tree.root / "lockstep.toml").exists()


def test_a_gap_between_unlike_kernels_is_offered_with_its_family(tree):
    unlike = {"scan_sm90.py": kernel("softcap", own=90), "scan_sm100.py": kernel(own=90, seed="b")}
    tree.write(copies(PAIR) | unlike)
    assert "commented out: softcap." in tree.run("init").out
    uncomment(tree, "[feature", "symbols", "families", "[family.scan", "members")
    assert [(f["rule"], f["target"]) for f in tree.loud()] == [("unported-feature", "sm100")]


def test_a_busy_family_is_kept_and_an_idle_one_is_not(tree, monkeypatch):
    monkeypatch.setattr("lockstep.siblings.discover.proposal._FEW_FAMILIES", 1)
    busy, idle = ["z/mla_f16.py", "z/mla_fp8.py"], ["norm/a_f16.py", "norm/a_bf16.py"]
    tree.write(copies(PAIR) | copies(busy, own=5, subject="mla") | copies(idle, subject="norm"))
    tree.commit().edit(busy[0], "(tile):\n", "(tile):\n    tile = 1\n").commit()
    rules = tree.run("init", "--dry-run").out
    assert busy[0] in rules and idle[0] not in rules
