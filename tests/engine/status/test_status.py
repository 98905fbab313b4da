"""`lockstep status` as its user sees it."""

import tomllib

import pytest

from tests.siblings.gaps.library import kernel, status, symbols

OLD, NEW = "ops/scan_sm90.py", "ops/scan_sm100.py"


def test_with_no_rules_it_names_the_gap_and_exits_0(tree):
    found = status(tree.write({OLD: kernel("softcap"), NEW: kernel()}))
    [gap] = found["gaps"]
    assert (gap["symbols"], gap["has"], gap["lacks"]) == (["softcap"], [OLD], [NEW])
    assert found["version"] == 1 and found["targets"] == ["sm90", "sm100"]
    [row] = found["matrix"]
    assert [(cell["kernel"], cell["state"]) for cell in row["cells"]] == [
        (OLD, "implemented"),
        (NEW, "absent"),
    ]
    line = row["cells"][0]["sites"][0]["line"]
    assert tree.read(OLD).splitlines()[line - 1].strip() == "if softcap is not None:"
    assert "softcap  not in sm100 scan" in tree.run("status").out
    assert "| `softcap` | `softcap` | sm100 scan |" in tree.run("status", "--format=markdown").out


def test_a_tree_with_no_siblings_says_so(tree):
    result = tree.write({OLD: kernel()}).run("status")
    assert result.code == 0 and result.out.startswith("No sibling kernels were found")


def test_it_is_one_screen_until_asked_for_all(tree):
    options = [f"use_{a}{b}x" for a in "bcdfg" for b in "aeiou"]
    tree.write({OLD: kernel(*options), NEW: kernel()})
    brief, whole = tree.run("status").out, tree.run("status", "--all").out
    assert len(brief.splitlines()) < 40 and "Gaps: 25 " in brief and "--all" in brief
    assert all(option in whole for option in options)


def test_a_commit_is_read_with_no_checkout(tree):
    tree.write({OLD: kernel("softcap"), NEW: kernel()}).commit()
    tree.write({NEW: kernel("softcap")}).commit()
    assert (symbols(tree, "--rev", "HEAD^"), symbols(tree)) == ([["softcap"]], [])


def test_the_rule_of_a_gap_enforces_it_and_ports_it(tree):
    tree.write({OLD: kernel("softcap"), NEW: kernel()})
    tree.write({"lockstep.toml": tree.run("status", "--gap", "softcap").out})
    assert [(f["rule"], f["target"]) for f in tree.loud()] == [("unported-feature", "sm100")]
    assert symbols(tree) == []
    assert "softcap  ported on sm90\n           sm100 unported: scan" in tree.run("status").out
    assert tree.run("port", "--feature", "softcap", "--write").code == 0
    assert tree.read(NEW) == tree.read(OLD)


def test_the_rule_has_the_calls_that_carry_a_gap(tree):
    def stages(given, callee):
        steps = (
            f"def {n}(tile{given}):\n    row = {callee}(tile{given})\n    fetch(row)\n"
            for n in "fgh"
        )
        calls = [f"{name}(tile{given})" for name in "fgh"]
        return "\n".join([*steps, kernel(extra=["ratio = tile // keys", "use(ratio)", *calls])])

    new = stages("", "decode").replace("use(ratio)", "use(ratio, span)")
    tree.write({OLD: stages(", ratio, span", "decode_wide"), NEW: stages("", "decode")})
    assert 'calls.pass = ["ratio"]' in tree.run("status", "--gap", "ratio").out
    tree.write({NEW: new})
    rules = tree.run("status", "--gap", "ratio").out
    feature = tomllib.loads(rules)["feature"]["ratio"]
    assert feature["calls"] == {"to": ["decode", "decode_wide"], "pass": ["ratio", "span"]}
    assert tree.write({"lockstep.toml": rules}).run("port", "--feature=ratio", "--write").code == 0
    assert tree.read(NEW).count("decode(tile, ratio, span)") == 3


@pytest.mark.parametrize(
    ("options", "complaint"),
    [(["--gap=softcp"], "did you mean `softcap`"), (["--gap=softcap", "--format=json"], "TOML")],
)
def test_a_bad_gap_option(tree, options, complaint):
    result = tree.write({OLD: kernel("softcap"), NEW: kernel()}).run("status", *options)
    assert result.code == 2 and complaint in result.err


def test_declared_families_replace_discovery_and_differs_is_no_gap(tree):
    files = {"a.py": kernel("softcap", "alibi"), "b.py": kernel(), OLD: kernel(), NEW: kernel()}
    rules = '[family.own]\nmembers = ["a.py", "b.py"]\ndiffers = ["alibi"]\n'
    found = status(tree.write(files | {"lockstep.toml": rules}))
    assert [kernels["name"] for kernels in found["sets"]] == ["own"]
    assert [gap["symbols"] for gap in found["gaps"]] == [["softcap"]]


def test_a_member_that_cannot_be_read_is_a_problem(tree):
    rules = f'[family.scan]\nmembers = ["{OLD}", "{NEW}"]\n'
    result = tree.write({OLD: kernel(), NEW: b"\0\1\2", "lockstep.toml": rules}).run("status")
    assert result.code == 2 and NEW in result.err


def test_what_is_owed_has_its_age_and_author_oldest_first(tree, monkeypatch):
    todo = "fence()  # lockstep: todo sm100 -- needs a board"
    tree.write({"lockstep.toml": '[feature.cap]\nsymbols = ["softcap"]\n', NEW: kernel()})
    for name, day, text in [
        ("Ada", "2020-02-03", kernel("softcap")),
        ("Bo", "2021-04-05", kernel("softcap", extra=[todo])),
    ]:
        monkeypatch.setenv("GIT_AUTHOR_NAME", name)
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"{day}T12:00:00Z")
        tree.write({OLD: text}).commit()
    owed = [
        (d["since"]["author"], d["since"]["date"], d["site"]["path"]) for d in status(tree)["owed"]
    ]
    assert owed == [("Ada", "2020-02-03", NEW), ("Bo", "2021-04-05", NEW)]
    assert "years ago, Ada" in tree.run("status").out
    assert [d["since"]["author"] for d in status(tree.write({"lockstep.toml": None}))["owed"]] == [
        "Bo"
    ]


def test_an_uncommitted_debt_has_no_age(tree):
    tree.write({OLD: kernel(), NEW: kernel()}).commit()
    tree.write({OLD: kernel(extra=["fence()  # lockstep: todo sm100 -- needs a board"])})
    assert [debt["since"] for debt in status(tree)["owed"]] == [None]


def test_names_from_the_tree_stay_text(tree):
    rules = f'[family."x\\u001b[2J|<b>"]\nmembers = ["{OLD}", "{NEW}"]\n'
    tree.write({OLD: kernel("softcap"), NEW: kernel(), "lockstep.toml": rules})
    text, markdown = tree.run("status").out, tree.run("status", "--format=markdown").out
    assert "x\\x1b[2J|<b>" in text and "\x1b" not in text + markdown
    assert "`x\\x1b[2J\\|<b>`" in markdown


def test_one_rule_does_not_hide_the_gaps_of_other_kernels(tree):
    other = {"lib/scan_sm90.py": kernel("alibi", own=99), "lib/scan_sm100.py": kernel(own=99)}
    rules = f'[family.scan]\nmembers = ["{OLD}", "{NEW}"]\n'
    tree.write({OLD: kernel("softcap"), NEW: kernel(), "lockstep.toml": rules} | other)
    assert symbols(tree) == [["softcap"]]
    for output_format in ("text", "markdown"):
        assert "`lockstep status --discover`" in tree.run("status", "--format", output_format).out
    both = status(tree, "--discover")
    assert len(both["sets"]) == len(both["gaps"]) == 2
    assert "`lockstep status --discover --gap " in tree.run("status", "--discover").out
    for gap in ("softcap", "alibi"):
        rules += tree.run("status", "--discover", "--gap", gap).out
    found = tree.write({"lockstep.toml": rules}).loud()
    assert sorted(finding["feature"] for finding in found) == ["alibi", "softcap"]
