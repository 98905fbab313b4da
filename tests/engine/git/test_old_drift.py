"""Old drift is a note; what is new beside it is not."""

import pytest

from tests.engine.git.library import (
    BARRIER,
    FEATURE,
    KERNEL,
    RULES,
    SPLIT_LOAD,
    SPLIT_STORE,
    A,
    B,
    drifted,
    library,
    places,
)

RULE = "unported-feature"
OTHERS = {"kernels/sum_sm100.py": "def add(x):\n    return x\n"}
OTHERS["kernels/sum_sm107.py"] = OTHERS["kernels/sum_sm100.py"]


def both(tree, old, new):
    return tree.edit(A, old, new).edit(B, old, new)


def move(tree, old, new):
    return tree.write({new: tree.read(old), old: None})


def move_both(tree):
    move(tree, A, "kernels/prefix_sm100.py")
    return move(tree, B, "kernels/prefix_sm107.py")


@pytest.mark.parametrize("options", [[], ["--rev", "HEAD"], ["--staged"]])
def test_without_a_base_nothing_is_excused(tree, options):
    assert places(drifted(tree).loud(*options), RULE) == [(B, "load")]


@pytest.mark.parametrize(
    "work",
    [
        lambda tree: tree.write({"notes.txt": "x"}),
        lambda tree: both(tree, *BARRIER),
        lambda tree: both(tree, "def load", "import os\n\n\ndef load"),
        lambda tree: both(tree, "fetch(src, ", "fetch(\n        src,\n        "),
        lambda tree: both(tree, "fetch(src, ", "fetch(src, tile, "),
        lambda tree: both(tree, "def load(", "def load_tile("),
        lambda tree: both(tree, "fetch(", "fetch_tile("),
        move_both,
    ],
    ids=["elsewhere", "ported", "shifted", "wrapped", "edited", "renamed", "callee", "moved"],
)
@pytest.mark.parametrize("options", [["--staged"], ["--base", "HEAD"]])
def test_old_drift_is_a_note(tree, work, options):
    work(drifted(tree)).git("add", "-A")
    found = tree.findings(*options)
    assert [(f["rule"], f["severity"], f["excuse"]) for f in found] == [(RULE, "note", "old")]


def test_a_new_site_on_an_old_finding_is_new(tree):
    found = drifted(tree).edit(A, *SPLIT_STORE).findings("--base", "HEAD")
    assert places([f for f in found if f["severity"] == "error"], RULE) == [(B, "store")]
    assert places([f for f in found if f["excuse"] == "old"], RULE) == [(B, "load")]


def test_mending_one_site_does_not_pay_for_another(tree):
    drifted(tree).edit(B, *SPLIT_LOAD).edit(A, *SPLIT_STORE)
    assert places(tree.loud("--base", "HEAD"), RULE) == [(B, "store")]


def test_nor_does_it_in_the_same_function(tree):
    drifted(tree).edit(B, *SPLIT_LOAD).edit(A, "values, stride)", "values, stride, split_kv)")
    assert places(tree.loud("--base", "HEAD"), RULE) == [(B, "load")]


def test_a_second_copy_of_an_old_site_is_new(tree):
    drifted(tree)
    for path, more in ((A, ", split_kv"), (B, "")):
        tree.edit(
            path, "    return scaled", f"    values = fetch(src, offset{more})\n    return scaled"
        )
    assert (B, "load") in places(tree.loud("--base", "HEAD"), RULE)


def test_a_copy_of_a_drifted_member_is_new(tree):
    drifted(tree).write({"kernels/scan_sm120.py": KERNEL})
    assert places(tree.loud("--base", "HEAD"), RULE) == [("kernels/scan_sm120.py", "load")]


@pytest.mark.parametrize("earlier", [RULES, "not toml ["])
def test_both_sides_are_judged_by_the_new_rules(tree, earlier):
    library(tree, earlier).edit(A, *SPLIT_LOAD).commit().write({"lockstep.toml": RULES + FEATURE})
    assert [finding["excuse"] for finding in tree.findings("--base", "HEAD")] == ["old"]


def test_a_warning_is_old_too(tree):
    library(tree).edit(B, "return total", "return (total").commit()
    assert [f["severity"] for f in tree.findings()] == ["warning"]
    assert [f["excuse"] for f in both(tree, *BARRIER).findings("--base", "HEAD")] == ["old"]


def test_an_edit_is_followed_through_a_move(tree):
    move_both(library(tree).commit().edit(A, *BARRIER))
    assert places(tree.loud()) == [("kernels/prefix_sm107.py", "load")]


@pytest.mark.parametrize(
    "loss",
    [
        lambda tree: tree.write({B: None}),
        lambda tree: tree.write({B: "\n"}),
        lambda tree: move(tree, B, "attic/scan.py"),
        lambda tree: move(tree, B, "kernels/other_sm107.py"),
    ],
    ids=["deleted", "emptied", "moved out of the family", "moved out of the set"],
)
@pytest.mark.parametrize("options", [[], ["--staged"]])
def test_losing_a_member_is_a_warning(tree, loss, options):
    loss(library(tree).write(OTHERS).commit()).git("add", "-A")
    warnings = [f["message"] for f in tree.findings(*options) if f["severity"] == "warning"]
    assert any(message.startswith(B) for message in warnings)


def test_a_deliberate_loss_can_be_waived(tree):
    [finding] = library(tree).write(OTHERS).commit().write({B: None}).loud()
    assert tree.run("waive", finding["fingerprint"], "--reason", "sm107 is retired").code == 0
    assert tree.loud() == tree.commit().loud() == tree.loud("--base", "HEAD~1") == []


@pytest.mark.parametrize(
    "work",
    [
        lambda tree: tree.write({A: None, B: None}),
        lambda tree: move(tree, B, "kernels/scan_sm110.py"),
        lambda tree: tree.write({B: None}).link(B, "scan_sm100.py"),
    ],
    ids=["whole set deleted", "target renamed", "made a link"],
)
def test_what_loses_no_member(tree, work):
    assert work(library(tree).write(OTHERS).commit()).loud() == []


@pytest.mark.parametrize(
    ("breakage", "cause"),
    [
        (lambda tree: tree.write({B: None}), "no sibling"),
        (lambda tree: tree.write({B: b"\0\1\2"}), "binary"),
        (lambda tree: tree.write({B: None}).link(B, "gone.py"), "broken symlink"),
        (lambda tree: tree.write({B: None}).link(B, "../../outside.py"), "outside the root"),
        (lambda tree: tree.write({B: None}).link(B, "scan_sm107.py"), "loop"),
    ],
)
@pytest.mark.parametrize("options", [[], ["--staged"]])
def test_breaking_a_member_is_exit_2(tree, breakage, cause, options):
    breakage(library(tree).commit()).git("add", "-A")
    result = tree.run("check", *options)
    assert result.code == 2
    assert cause in result.err


@pytest.mark.parametrize(
    "damage", ["\0", "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> topic\n", '"""']
)
def test_repairing_a_member_passes_with_a_warning(tree, damage):
    library(tree).write({B: f"\n\n\n{damage}{KERNEL}".encode()}).commit()
    tree.write({B: KERNEL}).git("add", "-A")
    assert [f["message"] for f in tree.loud("--staged")] == [
        f"{B} was broken in the base, so a missed port may go unseen"
    ]
    assert tree.run("check", "--staged").code == 0
    assert tree.commit().edit(A, *BARRIER).edit(B, *BARRIER).loud() == []


@pytest.mark.parametrize(
    ("suffix", "ending", "is_open"),
    [
        ("cu", "/* note\nint a;\n", True),
        ("cu", 'auto s = R"x(text\n', True),
        ("cu", "/*/", True),
        ("rs", "/* outer /* inner */\n", True),
        ("py", "x = '''text\n", True),
        ("cu", "/* note */", False),
        ("cu", "// note \\", False),
        ("py", '"""text"""', False),
        ("py", "# /* note", False),
    ],
)
def test_an_open_comment_or_string_is_named(tree, suffix, ending, is_open):
    rules = f'[family.k]\npattern = "k_{{target}}.{suffix}"\n'
    tree.write(
        {"lockstep.toml": rules, f"k_a.{suffix}": "", f"k_b.{suffix}": f"\n{ending}".encode()}
    )
    named = [(site["line"], site["label"]) for f in tree.loud() for site in f["sites"]]
    assert named == [(2, "this comment or string is never closed")] * is_open
