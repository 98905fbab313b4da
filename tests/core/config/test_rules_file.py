"""Finding, merging and validating rules files."""

import pytest

from tests.engine.git.library import BARRIER, KERNEL, RULES, A, B, library, places

IN_PYPROJECT = RULES.replace("[family", "[tool.lockstep.family")
FEATURE = '[feature.split]\nsymbols = ["split_kv"]\n'


def refusal(tree, *options):
    result = tree.run("check", *options)
    assert result.code == 2
    return result.err


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("exclud = []", "exclud: unknown key `exclud`; did you mean `exclude`?"),
        ("[familly.a]", "did you mean `family`?"),
        ('[family.a]\npatern = "{target}"', "family.a.patern: unknown key `patern`; did you mean"),
        ("[family.a]\nmembers = 3", "family.a.members: expected a table or a list, got an integer"),
        ('[family.a]\nmembers = ["a"]', "family.a: `members` needs two"),
        ("[family.a]", "family.a: give either"),
        (
            '[family]\nmembers = ["a", "b"]',
            "family.members: expected a table, such as [family.NAME]",
        ),
        ('[[family]]\nname = "a"', "family: expected a table, got a list"),
        ('exclude = "a"', "exclude: expected a list, got a string"),
        ('[severity]\nstale-gaet = "off"', "did you mean `stale-gate`?"),
        ('[severity]\nstale-gate = "warn"', "severity.stale-gate: unknown value `warn`; did you"),
        ('[target.a]\narch = "sm_90"\nsources = []\nopt_in = {}', "did you mean `opt-in`?"),
        (FEATURE + 'advertised = { table = "t", field = "f" }', "table: there is no table `t`"),
        ("version = 2\nnovel = 1", "version: format 2 needs a newer lockstep"),
        ("version = 0", "version: expected the number 1"),
        ('version = "1"', "version: expected the number 1"),
        ('extends = "atlas"', "extends: expected a list"),
        ('extends = ["cudnn-fronted"]', "did you mean `cudnn-frontend`?"),
        ('extends = ["gone.toml"]', "extends: gone.toml does not exist"),
        ('extends = ["lockstep.toml"]', "cycle: lockstep.toml -> lockstep.toml"),
        ("a = ", "not valid TOML"),
        ("```toml", "remove the markdown fence"),
        ("exclude = [\u201ca\u201d]", "U+201C where a plain quote"),
        ('exclude = ["a\\c"]', "write paths with `/`"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("<<<<<<< ours\n=======\n>>>>>>> theirs", "merge conflict markers"),
        ('[family.a]\nmembers = ["kernels/scan_sm100.py", "kernels/scan_sm17.py"]', f"mean `{B}`?"),
        ('[family.a]\npattern = "src/{target}.py"', "family.a: `src/{target}.py` matches no file"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_names_the_file_and_the_key(tree, rules, message):
    error = refusal(library(tree, rules + "\n"))
    assert error.startswith("lockstep: lockstep.toml")
    assert message in error


@pytest.mark.parametrize("rules", ["", "# Nothing yet.\n", 'exclude = ["a"]\n'])
def test_rules_that_check_nothing_are_refused(tree, rules):
    assert "nothing to check" in refusal(library(tree, f"{rules}[changes]\nsearch = false\n"))


def test_a_mistake_is_laid_at_the_file_that_made_it(tree):
    library(tree, f'extends = ["ci/base.toml"]\n{RULES}')
    tree.write({"ci/base.toml": '[family.kernels]\ndifers = ["x"]\n'})
    assert "ci/base.toml: family.kernels.difers" in refusal(tree)
    tree.write({"ci/base.toml": "version = 2\n"})
    assert "ci/base.toml: version" in refusal(tree)


def test_a_longer_cycle_is_spelled_out(tree):
    library(tree, 'extends = ["ci/a.toml"]').write({"ci/a.toml": 'extends = ["../lockstep.toml"]'})
    assert "lockstep.toml -> ci/a.toml -> lockstep.toml" in refusal(tree)


def test_a_cycle_through_a_linked_folder_ends(tree):
    library(tree, 'extends = ["again/lockstep.toml"]').link("again", ".")
    assert "extends" in refusal(tree)


def test_merging(tree):
    library(tree, 'extends = ["ci/a.toml", "ci/b.toml"]\nexclude = ["z"]\n')
    tree.write(
        {
            "ci/shared.toml": f'exclude = ["x"]\n{RULES}targets = ["a"]\ndiffers = ["p"]\n',
            "ci/a.toml": 'extends = ["shared.toml"]\n[family.kernels]\ntargets = ["b"]\n',
            "ci/b.toml": 'extends = ["shared.toml"]\nexclude = ["y"]\n',
        }
    )
    rules = tree.facts().rules
    assert rules.exclude == ("x", "y", "z")
    assert (rules.family["kernels"].targets, rules.family["kernels"].differs) == (("b",), ("p",))


def test_members_replace_an_inherited_pattern(tree):
    library(tree, f'extends = ["base.toml"]\n[family.kernels]\nmembers = ["{A}", "{B}"]\n')
    assert tree.write({"base.toml": RULES}).facts().rules.family["kernels"].pattern == ()


def test_exclude_keeps_a_file_from_every_pattern(tree):
    library(tree, f'exclude = ["**/*_sm120.py"]\n{RULES}').write({"kernels/scan_sm120.py": KERNEL})
    assert places(tree.commit().edit(A, *BARRIER).loud()) == [(B, "load")]


def test_which_file_is_used(tree):
    library(tree).write({"pyproject.toml": IN_PYPROJECT, "ci/rules.toml": RULES})
    assert "by ci/rules.toml" in tree.run("check", "--config", "ci/rules.toml").out
    assert "by lockstep.toml" in tree.run("check").out
    assert "by pyproject.toml" in tree.write({"lockstep.toml": None}).run("check").out
    tree.write({"pyproject.toml": 'dependencies = ["lockstep"]'})
    assert "by lockstep.toml" not in tree.run("check").out + tree.run("check").err
    assert "[tool.lockstep]" in refusal(tree, "--config", "pyproject.toml")


def test_the_rules_are_those_of_the_checked_tree(tree):
    library(tree).commit().write({"lockstep.toml": "broken ["})
    assert tree.findings("--staged") == tree.findings("--rev", "HEAD") == []
    assert "not valid TOML" in refusal(tree)


@pytest.mark.parametrize("options", [[], ["--staged"], ["--config", "lockstep.toml"]])
@pytest.mark.parametrize(
    "way", ["../secret.toml", "absolute", "link.toml", ".git/x.toml", "itself"]
)
def test_a_trees_rules_cannot_read_outside_it(tree, options, way):
    secret = tree.root.parent / "secret.toml"
    secret.write_text("hunter2 = 1\n")
    library(tree, f'extends = ["{secret if way == "absolute" else way}"]')
    if way == "itself":
        tree.write({"lockstep.toml": None}).link("lockstep.toml", secret)
    tree.link("link.toml", "../secret.toml").commit().write({".git/x.toml": "hunter2 = 1\n"})
    error = refusal(tree, *options)
    assert "outside the root" in error and "hunter2" not in error


def test_rules_outside_the_root_may_extend_their_neighbours(tree):
    library(tree, "broken [").write(
        {"../own.toml": 'extends = ["more.toml"]', "../more.toml": RULES}
    )
    assert tree.findings("--config", "../own.toml") == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_however_it_is_saved(tree, encoding):
    saved = f"# caf\u00e9\n{RULES}".replace("\n", "\r\n").rstrip().encode(encoding)
    assert places(library(tree, saved).commit().edit(A, *BARRIER).loud()) == [(B, "load")]


@pytest.mark.parametrize("options", [[], ["--format=\x1b[2J"], ["\x1b[2J"], ["--base=\x1b[2J"]])
def test_an_error_carries_no_escape_or_workflow_command(tree, options):
    error = refusal(library(tree, '"\\u001b[2J\\n::error::x" = 1\n'), *options)
    assert "\x1b" not in error and "\n::" not in error
