import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from lockstep.core.findings import Cell, Site
from lockstep.output.formats.markdown import render, title
from lockstep.output.markup import prose, table
from tests.output.samples import HOSTILE, finding, hostile_finding, results

GATE = Site("table.py", 1, label="withheld here")


def tokens(report):
    parsed = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(report)
    return [inner for token in parsed for inner in (token, *(token.children or ()))]


def cell(**fields):
    return Cell(**{"feature": "f", "target": "sm100", "path": "a.py", "code": "absent"} | fields)


def checklist(report):
    return re.findall(r"^ *- (\[.\] \w+)", report, re.MULTILINE)


@pytest.mark.parametrize(
    ("code", "gate", "evidence", "entry"),
    [
        ("absent", "advertised", "missing", "**unported, advertised**"),
        ("partial", "advertised", None, "**partly ported, advertised**"),
        ("refused", "advertised", None, "**refused, advertised**"),
        ("absent", "withheld", "missing", "unported, gated"),
        ("absent", None, None, "unported"),
        ("implemented", "withheld", None, "ported, gated"),
        ("implemented", "withheld", "missing", "unvalidated, gated"),
        ("implemented", "withheld", "passed", "validated, gated"),
        ("implemented", "advertised", "passed", "validated, advertised"),
        ("implemented", "advertised", "stale", "**stale, advertised**"),
        ("implemented", "advertised", "failed", "**failed, advertised**"),
        ("implemented", "advertised", None, "ported, advertised"),
        ("unknown", "unknown", None, "unknown, gate unknown"),
    ],
)
def test_the_matrix_shows_each_stage(tree, code, gate, evidence, entry):
    cells = (cell(code=code, gate=gate, evidence=evidence), cell(target="sm90", code="implemented"))
    report = render(results(tree, cells=cells))
    assert f"| Feature | sm90 | sm100 |\n| --- | --- | --- |\n| `f` | ported | {entry} |" in report


def test_the_matrix_names_each_kernel_once(tree):
    ported = [cell(code="implemented", path=path, row=row) for path in "bc" for row in "xy"]
    report = render(results(tree, cells=(cell(), *ported)))
    assert "| unported: `a.py`; ported: `b`, `c` |" in report


@pytest.mark.parametrize(
    ("rule", "steps"),
    [
        ("ungated-feature", ["[ ] Until", "[ ] Port", "[ ] Validate", "[ ] Open"]),
        ("unported-feature", ["[ ] Port", "[ ] Validate", "[ ] Open"]),
        ("stale-gate", ["[x] Port", "[ ] Validate", "[ ] Open"]),
        ("unvalidated-feature", ["[x] Port", "[ ] Validate"]),
    ],
)
def test_the_checklist_follows_the_stage(tree, rule, steps):
    found = finding(rule=rule, feature="f", target="sm100", gate=GATE)
    assert checklist(render(results(tree, found))) == steps


def test_a_gate_that_may_open_today_does_not_wait_for_other_ports(tree):
    alike = {"feature": "f", "target": "sm100", "gate": GATE}
    stale = finding(rule="stale-gate", related=(Site("ready.py", 1),), **alike)
    lacking = finding(rule="ungated-feature", sites=(Site("behind.py", 1),), **alike)
    report = render(results(tree, stale, lacking))
    assert "- [x] Port it: `ready.py`\n" in report
    assert "- [ ] Port it: `behind.py`\n" in report
    assert "close the gate at `table.py:1`, where withheld here" in report


def test_the_hunks_of_a_gated_gap_are_folded(tree):
    tree.write({"b.py": "step_1()\nstep_2()\n"})
    sites = tuple(Site("a.py", n, origin=Site("b.py", n)) for n in (1, 2))
    report = render(results(tree, finding(severity="note", sites=sites, gate=GATE)))
    assert [part.count("step_") for part in report.split("<details>")] == [0, 2]


def test_owed_and_gated_notes_are_work_and_others_are_not(tree):
    tree.write({"table.py": "orders = ()\n"})
    report = render(
        results(
            tree,
            finding(severity="note", message="gated", gate=GATE),
            finding(severity="note", message="promised", excuse="owed"),
            finding(severity="note", message="accepted", excuse="waived", gate=GATE),
            finding(severity="note", message="ancient", excuse="old"),
        )
    )
    work, others = report.split("## Other notes")
    assert checklist(work) == ["[ ] gated", "[ ] promised"]
    assert "```python\norders = ()\n```" in work
    assert "accepted" in others and "ancient" in others
    assert "accepted" not in work and "ancient" not in work


def test_a_hunk_that_many_sites_lack_is_shown_once_and_every_function_is_named(tree):
    tree.write({"b.cu": "    launch(x,\n        heads);\n"})
    hunk = Site("b.cu", 1, end_line=2)
    sites = tuple(Site("a.cu", n, f"function_{n}", origin=hunk) for n in range(1, 300))
    report = render(results(tree, finding(sites=sites)))
    assert report.count("```cuda\nlaunch(x,\n    heads);\n```") == 1
    assert all(f"`{site.symbol}`" in report for site in sites)


def test_many_hunks_are_folded_but_all_there(tree):
    tree.write({"b.py": "".join(f"step_{n}()\n" for n in range(20))})
    sites = tuple(Site("a.py", n, origin=Site("b.py", n)) for n in range(1, 21))
    shown, folded = render(results(tree, finding(sites=sites))).split("<details>")
    assert (shown.count("step_"), folded.partition("</details>")[0].count("step_")) == (3, 17)


@pytest.mark.parametrize(("findings", "sites"), [(1, 3000), (20, 300), (3000, 1)])
def test_it_fits_in_an_issue(tree, findings, sites):
    tree.write({"a.py": "".join(f"{n} {'大' * 200}\n" for n in range(3100))})
    long = "大_" * 400
    places = tuple(
        Site("a.py", n, f"function_{n}", long, origin=Site("a.py", n, end_line=n + 50))
        for n in range(1, sites + 1)
    )
    many = [
        finding(severity=severity, excuse=excuse, message=f"{n} {long}", sites=places, gate=GATE)
        for severity, excuse in (("error", None), ("note", "owed"), ("note", "old"))
        for n in range(findings)
    ]
    cells = tuple(cell(feature=f"f{n}", target=f"{long}{n % 30}") for n in range(500))
    crowded = results(tree, *many, cells=cells, problems=(long,) * 100)
    report = render(crowded)
    assert len(report.encode()) < 65_536
    assert report.count("```") % 2 == 0
    assert "`function_1`" in report and "## Checklist" in report
    assert len(title(results(tree, *many))) <= 256


@pytest.mark.parametrize("text", HOSTILE)
def test_text_from_the_tree_stays_inert(tree, text):
    cells = (cell(feature=text, target=text), cell())
    found = hostile_finding(tree, text)
    parsed = tokens(render(results(tree, found, cells=cells, problems=(text,))))
    kinds = [token.type for token in parsed]
    assert not {"html_inline", "html_block", "link_open", "image", "s_open"} & set(kinds)
    assert (kinds.count("th_open"), kinds.count("td_open"), kinds.count("fence")) == (3, 6, 2)
    assert kinds.count("heading_open") == 6
    outside_code = " ".join(token.content for token in parsed if token.type == "text")
    assert not re.search(r"[@#<>$&|`\\]|GH-\d|www\.|://|:\w+:", outside_code)


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("lpt-l2 is missing from sm107, in 1,200 places.", None),
        ("run `lockstep port --to sm90`, or (don't)", None),
        ("it passes n_heads (k/a.py:12)", "it passes `n_heads` (`k/a.py:12`)"),
        ("calls _f(x), __g__", "calls `_f(x)`, `__g__`"),
        ("`sm90`'s copy", "`sm90`'s copy"),
    ],
)
def test_prose_puts_only_code_in_code(text, written):
    assert prose(text) == (written or text)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    st.lists(st.sampled_from([*"`\\|@#<>[]()*_~!&:;.,'\"-$ \n1a", "``", "<b>", "GH-1", "www.a"]))
)
def test_no_mix_of_punctuation_escapes_from_prose(pieces):
    written = prose("".join(pieces))
    for text in (f"x {written} `y`", "\n".join(table(["a"], [[written]]))):
        inline = [token for token in tokens(text) if not token.block]
        assert {token.type for token in inline} <= {"text", "code_inline"}
        outside_code = " ".join(token.content for token in inline if token.type == "text")
        assert not re.search(r"[@#<>$&|`\\\[*_]|\bGH-\d|\bwww\.a", outside_code)


def test_titles(tree):
    assert title(results(tree)) == "lockstep found no errors or warnings"
    assert title(results(tree, finding())) == "it is missing"
    assert title(results(tree, finding(), finding())) == "it is missing (and 1 more finding)"
    assert title(results(tree, problems=("x",))) == "lockstep could not check everything"
