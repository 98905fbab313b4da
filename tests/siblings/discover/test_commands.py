"""The text of `discover`, and checking without a rules file."""

from lockstep.core.facts.cache import Cache
from lockstep.core.snapshot.folder import Folder
from lockstep.siblings.discover import profiles
from lockstep.siblings.discover.rules import discovered_config
from tests.siblings.discover.kernels import body, copies, discovery, found, python

PAIR = ["k/sm100/gemm.py", "k/sm90/gemm.py"]


def many(tree, number):
    for n in range(number):
        name = body(f"name {n}", lines=1)[0].split()[0]
        tree.write(copies([f"sm80/{name}.py", f"sm90/{name}.py"], subject=name))
    return tree


def test_text(tree):
    tree.write(copies(PAIR) | {"tests/test_gemm.py": "x"})
    assert tree.run("discover").out.splitlines() == [
        "Across targets: 1 set",
        "  100%  k/{sm100,sm90}/gemm.py",
        "",
        "Found 1 sibling set in 2 files. Percentages are of the code that members share.",
        "Left out, tests and examples: 1 file (tests/test_gemm.py).",
        "next: `lockstep audit` finds unported fixes; `lockstep init` writes a rules file",
    ]


def test_text_is_no_wall(tree):
    short, whole = many(tree, 40).run("discover").out, tree.run("discover", "--all").out
    assert (short.count("100%"), whole.count("100%")) == (16, 40)
    assert "and 24 smaller; --all lists them" in short


def test_with_rules_it_shows_what_they_miss(tree):
    tree.write(copies(PAIR) | copies(["scan_sm80.py", "scan_sm90.py"], subject="scan"))
    tree.write({"lockstep.toml": '[family.gemm]\npattern = "k/{target}/gemm.py"'})
    out = tree.run("discover").out
    assert "scan_{sm80,sm90}.py" in out
    assert "gemm" not in out
    assert [family["covered"] for family in discovery(tree)["families"]] == [True, False]


def test_a_commit_of_a_bare_repository(tree, tmp_path):
    tree.write(copies(PAIR)).commit().git("clone", "-q", "--bare", ".", str(tmp_path / "bare"))
    assert found(tree, "--root", tmp_path / "bare", "--rev", "HEAD") == [PAIR]


def test_a_tree_without_source_is_no_pass(tree):
    result = tree.write({"notes.txt": "soon"}).run("check")
    assert result.code == 2
    assert "has no source files" in result.err


def test_an_edit_keeps_the_config_and_rereads_little(tree, tmp_path, monkeypatch):
    read, profile = [], profiles.profile

    def counting(facts, path, **options):
        read.append(path)
        return profile(facts, path, **options)

    def config():
        read.clear()
        return discovered_config(Folder(tree.root), Cache(tmp_path / "cache"))

    monkeypatch.setattr(profiles, "profile", counting)
    many(tree, 50).write(copies(PAIR))
    cold = config()
    assert len(read) == 102
    assert (config(), read) == (cold, [])
    tree.write({PAIR[0]: python("gemm", 10)})
    assert config() == cold
    assert PAIR[0] in read
    assert len(read) < 25
