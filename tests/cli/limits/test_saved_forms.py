"""Every rule finds the same however its files were saved, and wherever they lie."""

import codecs

import pytest

from tests.manual_examples import examples
from tests.output.samples import RULES_WITH_EXAMPLES, example
from tests.support import Tree

FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "latin-1": lambda text: text.encode("latin-1"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}
ACCENTED = {"py": "# Größe\n", "toml": "# Größe\n", "json": ""}


def findings(root, rule, save):
    root.mkdir(parents=True)
    tree = Tree(root)
    for stage in ("Given", "Failing"):
        for file in examples(rule)[stage]:
            (root / file.path).unlink(missing_ok=True)
            if file.language == "symlink":
                tree.link(file.path, file.content.strip())
            else:
                comment = ACCENTED.get(file.path.rpartition(".")[2], "// Größe\n")
                tree.write({file.path: save(file.content + comment)})
        if stage == "Given":
            tree.commit()
    found = tree.findings()
    for site in (site for finding in found for site in finding["sites"]):
        del site["column"], site["end_column"]  # A tab is one column where spaces were four.
    return [(f["rule"], f["severity"], f["fingerprint"], f["sites"]) for f in found]


@pytest.mark.parametrize("rule", RULES_WITH_EXAMPLES)
def test_each_form_gives_the_findings_of_the_plain_one(tmp_path, rule):
    plain = findings(tmp_path / "plain", rule, str.encode)
    assert rule in [found[0] for found in plain]
    for form, save in FORMS.items():
        assert findings(tmp_path / f"-{form} é", rule, save) == plain, form


@pytest.mark.parametrize("form", FORMS)
def test_junit_evidence_and_waiver_files(tree, form):
    def resave(path, comment="# Größe\n"):
        tree.write({path: FORMS[form](tree.read(path) + comment)})

    assert example(tree).run("waive", "--all", "--reason", "known").code == 0
    resave("lockstep-waivers.toml")
    assert tree.loud() == []
    tree.write({"lockstep-waivers.toml": None}).run("port", "--feature", "grouped-order", "--write")
    assert [finding["rule"] for finding in tree.loud()] == ["unvalidated-feature"]
    tree.write({"run.xml": '<testsuite>\n    <testcase name="größe"/>\n</testsuite>\n'})
    resave("run.xml", "")
    assert tree.run("attest", "grouped-order", "--target", "sm100", "--junit", "run.xml").code == 0
    resave("lockstep-evidence.toml")
    assert tree.loud() == []


@pytest.mark.parametrize("options", [[], ["--staged"], ["--base", "HEAD"]])
def test_members_with_spaces_accents_and_a_leading_dash(tree, options):
    ours, theirs = "-a b/café.py", "-c d/café.py"
    tree.write(dict.fromkeys([ours, theirs], "def f(a):\n    load(a, 1)\n"))
    tree.write({"lockstep.toml": '[family.f]\npattern = "{target}/café.py"\n'}).commit()
    tree.edit(ours, "a, 1", "a, 2").git("add", "-A")
    assert [finding["sites"][0]["path"] for finding in tree.loud(*options)] == [theirs]
    assert len(tree.commit().run("audit", "--format", "json").out.split('"unported-change"')) == 2
