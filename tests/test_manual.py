"""Every rule's manual page is true, and what is generated from the source is current."""

import re

import pytest

from lockstep.engine.rules.explanations import explanation
from lockstep.engine.run.selection import RULE_NAMES
from tests.manual_examples import examples
from tests.output.samples import PROJECT, RULES_WITH_EXAMPLES


def lay(tree, files):
    assert files
    for file in files:
        (tree.root / file.path).unlink(missing_ok=True)
        if file.language == "symlink":
            tree.link(file.path, file.content.strip())
        else:
            tree.write({file.path: file.content.encode()})
    return tree


@pytest.mark.parametrize("rule", RULES_WITH_EXAMPLES)
def test_the_example_fails_and_its_fix_passes(tree, rule):
    stages = examples(rule)
    lay(tree, stages["Given"]).commit()
    assert rule in [found["rule"] for found in lay(tree, stages["Failing"]).findings()]
    fixed = lay(tree, stages["Fixed"]).findings()
    assert [found["message"] for found in fixed if found["severity"] != "note"] == []


@pytest.mark.parametrize("rule", RULE_NAMES)
def test_explain_prints_the_page(tree, rule):
    page, result = explanation(rule), tree.run("explain", rule)
    assert page.page.startswith(f"# {rule}\n") and page.summary.endswith(".")
    assert result.out.startswith(f"{rule}\n\n{page.prose[:30]}")
    assert "```" not in result.out
    assert tree.run("explain", rule, "--format=markdown").out == page.page


def test_explain_lists_the_rules_and_corrects_a_name(tree):
    listed = [
        line.split()[0] for line in tree.run("explain").out.splitlines() if line[:1].isalpha()
    ]
    assert listed == list(RULE_NAMES)
    mistyped = tree.run("explain", "stale")
    assert mistyped.code == 2 and "did you mean `stale-gate`" in mistyped.err


def test_every_page_is_of_a_rule():
    pages = (PROJECT / "lockstep/engine/rules/manual").iterdir()
    assert {page.stem for page in pages} == set(RULE_NAMES)


@pytest.mark.parametrize(
    ("file", "command"),
    [("docs/rules.md", ["explain", "--format=markdown"]), ("lockstep.schema.json", ["schema"])],
)
def test_generated_files_are_current(tree, file, command):
    assert (PROJECT / file).read_text(encoding="utf-8") == tree.run(*command).out, "run `make docs`"


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_every_link_leads_to_a_page_and_a_heading():
    broken = []
    for page in [PROJECT / "README.md", *PROJECT.glob("docs/*.md")]:
        links = re.findall(r"\]\(([\w/-]+\.md|(?=#))#?([\w-]*)\)", page.read_text(encoding="utf-8"))
        for name, heading in links:
            linked = page.parent / name if name else page
            if not linked.exists() or (heading and heading not in headings(linked)):
                broken.append(f"{page.name}: {name}#{heading}")
    assert broken == []


def test_the_readme_links_every_page():
    readme = (PROJECT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PROJECT.glob("docs/*.md") if f"/{page.name}" not in readme] == []
