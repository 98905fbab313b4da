"""Each rule's failing example can be waived in both ways, and is a note once it is old."""

import pytest

from lockstep.source.languages import is_source
from tests.manual_examples import examples
from tests.output.samples import RULES_WITH_EXAMPLES
from tests.test_manual import lay

RULES = [rule for rule in RULES_WITH_EXAMPLES if rule != "unused-waiver"]
OF_A_CHANGE = ("unported-change", "uncovered-sibling", "duplicate-source")


def failing(tree, rule):
    stages = examples(rule)
    return lay(lay(tree, stages["Given"]).commit(), stages["Failing"])


def shifted(tree):
    for file in tree.root.rglob("*"):
        if is_source(file.name) and not file.is_symlink():
            file.write_text(f"\n\n{file.read_text()}")
    return tree


def excuses(findings, rule):
    return {finding["excuse"] for finding in findings if finding["rule"] == rule}


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule not in OF_A_CHANGE])
def test_old_drift(tree, rule):
    assert None in excuses(failing(tree, rule).loud("--base", "HEAD"), rule)
    found = shifted(tree.commit()).findings("--base", "HEAD")
    assert "old" in excuses(found, rule)
    assert {finding["severity"] for finding in found} == {"note"}


@pytest.mark.parametrize("rule", RULES)
def test_the_waiver_file(tree, rule):
    assert failing(tree, rule).run("waive", "--all", "--reason", "known").code == 0
    assert "waived" in excuses(shifted(tree).findings(), rule)
    assert tree.loud() == tree.commit().loud() == tree.loud("--base", "HEAD~1") == []


# A link holds no comment, and a comment makes a copy differ.
@pytest.mark.parametrize("rule", [r for r in RULES if r not in ("broken-link", "duplicate-source")])
def test_a_comment_above_each_site(tree, rule):
    sites = [site for f in failing(tree, rule).loud() if f["rule"] == rule for site in f["sites"]]
    places = {((tree.root / site["path"]).resolve(), site["line"]) for site in sites}
    for file, line in sorted(places, reverse=True):
        mark = "#" if file.suffix in (".py", ".toml") else "//"
        lines = file.read_text().split("\n")
        margin = lines[line - 1].removesuffix(lines[line - 1].lstrip())
        lines.insert(line - 1, f"{margin}{mark} lockstep: ignore[{rule}] -- known")
        file.write_text("\n".join(lines))
    assert "waived" in excuses(tree.findings(), rule)
    assert not {rule, "unused-waiver"} & {finding["rule"] for finding in tree.loud()}
