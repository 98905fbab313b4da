"""Repositories of every shape give the same findings, or say what to do."""

import shutil

import pytest

from tests.engine.git.library import BARRIER, FENCE, KERNEL, RULES, A, B, attempt, library, places
from tests.support import Tree

MISSED = [(B, "load")]
LINKED = "kernels/scan_sm103.py"


def clone(tree, *options):
    tree.git("config", "uploadpack.allowFilter", "true")
    tree.git("clone", "-q", *options, tree.root.as_uri(), "../clone")
    return Tree(tree.root.parent / "clone")


@pytest.fixture
def branched(tree):
    library(tree).commit().git("switch", "-qc", "topic")
    tree.edit(A, *BARRIER).commit().git("switch", "-q", "main")
    tree.edit(A, *FENCE).commit().git("switch", "-q", "topic")
    return tree


def test_the_base_is_the_merge_base(branched):
    assert places(branched.loud("--base", "main")) == MISSED


def test_a_bare_repository_needs_a_revision(branched):
    bare = clone(branched, "--bare")
    assert places(bare.loud("--rev", "topic", "--base", "main")) == MISSED
    assert "name a commit with --rev" in bare.run("check").err


@pytest.mark.parametrize("base", ["origin/main", "HEAD~1"])
def test_a_shallow_clone_is_told_the_remedy(branched, base):
    shallow = clone(branched, "--depth=1", "--no-single-branch")
    result = shallow.run("check", "--base", base)
    assert result.code == 2
    assert "git fetch --unshallow" in result.err and "fetch-depth: 0" in result.err
    shallow.git("fetch", "-q", "--unshallow")
    assert places(shallow.loud("--base", base)) == MISSED


def test_unrelated_histories_are_not_called_shallow(branched):
    branched.git("checkout", "-q", "--orphan", "apart")
    result = branched.commit("apart").run("check", "--base", "main")
    assert result.code == 2
    assert "no merge base" in result.err and "shallow" not in result.err


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_is_never_fetched_into(branched, kind):
    partial = clone(branched, f"--filter={kind}")
    objects = partial.git("count-objects", "-v")
    options = ("--rev", "origin/main", "--base", "HEAD")
    result = partial.run("check", *options)
    assert result.code == 2
    assert "git fetch --refetch --no-filter" in result.err
    assert partial.git("count-objects", "-v") == objects
    partial.git("fetch", "-q", "--refetch", "--no-filter")
    assert places(partial.loud(*options)) == [(B, "store")]


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
@pytest.mark.parametrize("options", [[], ["--staged"]])
def test_a_sibling_outside_a_sparse_checkout_is_still_compared(tree, index, options):
    rules = '[family.scan]\npattern = "{target}/scan.py"\n'
    tree.write({"lockstep.toml": rules, "sm100/scan.py": KERNEL, "sm107/scan.py": KERNEL})
    tree.link("sm120/scan.py", "../sm107/scan.py").commit()
    tree.git("sparse-checkout", "set", index, "sm100")
    assert not (tree.root / "sm107").exists()
    tree.edit("sm100/scan.py", *BARRIER).git("add", "sm100")
    assert places(tree.loud(*options)) == [("sm107/scan.py", "load")]


@pytest.mark.parametrize("options", [[], ["--staged"]])
def test_a_member_in_a_submodule(tree, tmp_path, options):
    Tree(tmp_path / "other").write({"scan.py": KERNEL}).commit()
    rules = f'[family.scan]\nmembers = {{ sm100 = "{A}", sm107 = "vendor/scan.py" }}\n'
    tree.write({"lockstep.toml": rules, A: KERNEL}).commit()
    tree.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", "../other", "vendor")
    tree.commit().edit(A, *BARRIER).git("add", A)
    assert places(tree.loud(*options)) == [("vendor/scan.py", "load")]
    tree.git("submodule", "-q", "deinit", "vendor")
    result = tree.run("check", *options)
    assert result.code == 2
    assert "vendor/scan.py does not exist" in result.err


@pytest.mark.parametrize("options", [[], ["--staged"], ["--base", "HEAD"], ["--base", "../old"]])
def test_a_sha256_repository(tree, options):
    library(tree).write({"kernels/sum_sm100.py": KERNEL, "kernels/sum_sm107.py": KERNEL})
    shutil.copytree(tree.root, tree.root.parent / "old")
    tree.git("init", "-q", "--object-format=sha256")
    tree.commit().edit(A, *BARRIER).git("add", A)
    assert places(tree.loud(*options)) == MISSED
    assert "1 edited sibling set" in tree.run("check", *options).out


def test_autocrlf_is_no_change(branched):
    windows = clone(branched, "-c", "core.autocrlf=true")
    assert b"\r\n" in (windows.root / A).read_bytes()
    assert windows.findings() == []
    assert windows.findings("--base", "origin/main") == branched.findings("--base", "main") != []


@pytest.mark.parametrize("options", [[], ["--staged"]])
def test_links_checked_out_as_text_are_still_links(tree, options):
    library(tree).link(LINKED, "scan_sm100.py").commit()
    plain = clone(tree, "-c", "core.symlinks=false")
    assert not (plain.root / LINKED).is_symlink()
    plain.edit(A, *BARRIER).git("add", A)
    assert places(plain.loud(*options)) == MISSED


@pytest.mark.parametrize("folder", ["with space", "-dash", "caf\u00e9", 'quo"te', "tab\there"])
@pytest.mark.parametrize("options", [[], ["--staged"]])
def test_odd_paths(tree, folder, options):
    first, second = (f"{folder}/scan_{target}.py" for target in ("sm100", "sm107"))
    tree.write({"lockstep.toml": RULES.replace("kernels/", "*/"), first: KERNEL, second: KERNEL})
    tree.commit().edit(first, *BARRIER).git("add", "-A")
    assert places(tree.loud(*options)) == [(second, "load")]


def test_a_root_with_an_odd_name(tree):
    inner = library(Tree(tree.root / "-caf\u00e9 x")).commit().edit(A, *BARRIER)
    assert places(tree.loud(f"--root={inner.root.name}")) == MISSED


def test_a_path_that_is_not_utf8(tree):
    first, second = (f"kernels/caf\udce9_{target}.py" for target in ("sm100", "sm107"))
    tree.write({"lockstep.toml": RULES, first: KERNEL, second: KERNEL}).commit()
    result = tree.edit(first, *BARRIER).run("check")
    assert result.code == 1
    assert "caf\\udce9_sm107.py" in result.out


@pytest.mark.parametrize("option", ["--base", "--rev"])
@pytest.mark.parametrize("revision", ["--output=made", "--all", "-h", "^HEAD", "HEAD..HEAD", ""])
def test_what_is_no_commit_is_refused(branched, option, revision):
    result = branched.run("check", f"{option}={revision}")
    assert result.code == 2
    assert result.err.startswith(f"lockstep: {option}")
    assert not (branched.root / "made").exists()


@pytest.mark.parametrize("revision", ["v1", ":/the fork", "HEAD^", "kernels"])
def test_any_name_of_a_commit_will_do(tree, revision):
    library(tree).commit("the fork").git("tag", "-am", "release", "v1")
    tree.git("branch", "kernels")
    assert places(tree.edit(A, *BARRIER).commit().loud("--base", revision)) == MISSED


def test_without_git_a_repository_is_refused_and_a_folder_is_checked(tree, monkeypatch):
    plain = library(Tree(tree.root.parent / "plain"))
    library(tree).commit()
    monkeypatch.setenv("PATH", "")
    result = tree.run("check")
    assert result.code == 2
    assert "git is not on PATH" in result.err
    assert places(plain.edit(A, *BARRIER).loud("--base", tree.root)) == MISSED


def test_a_folder_that_git_ignores_is_a_plain_folder(tree):
    tree.write({".gitignore": "releases/"}).commit()
    release = library(Tree(tree.root / "releases/1.0"))
    assert "2 members" in tree.run("check", "--root", release.root).out


def test_a_broken_repository_is_not_taken_for_a_folder(tree):
    result = library(tree).write({".git": "gitdir: ../gone\n"}).run("check")
    assert result.code == 2
    assert "git cannot open" in result.err


def test_a_lost_head_is_not_taken_for_a_first_commit(tree):
    head = library(tree).commit().git("rev-parse", "HEAD")
    result = tree.write({f".git/objects/{head[:2]}/{head[2:]}": None}).run("check")
    assert result.code == 2
    assert "git fsck" in result.err


def test_a_base_folder_at_the_wrong_level_is_refused(tree):
    Tree(tree.root.parent / "old").write({"other.txt": "x"})
    result = library(tree).run("check", "--base", "../old")
    assert result.code == 2
    assert "no file in common" in result.err


def test_no_filter_or_monitor_runs(tree):
    library(tree).write({".gitattributes": "*.py filter=spy diff=spy\n"}).commit()
    tree.edit(A, *BARRIER).git("add", A)
    for key in ("filter.spy.clean", "filter.spy.smudge", "diff.spy.textconv", "core.fsmonitor"):
        tree.git("config", key, "touch ran; cat")
    assert places(tree.loud()) == places(tree.loud("--staged")) == MISSED
    assert not (tree.root / "ran").exists()
    attempt(tree, "git", "hash-object", A)
    assert (tree.root / "ran").exists()


def test_porting_a_commit_needs_its_parent(branched):
    result = clone(branched, "--depth=1").run("port", "--commit", "HEAD")
    assert result.code == 2 and "git fetch --unshallow" in result.err
    assert branched.run("port", "--commit", "HEAD~").code == 0  # A true first commit.


def test_a_file_that_a_sparse_checkout_hides_is_not_replaced(tree):
    library(tree).commit().edit(A, *BARRIER).run("waive", "--all", "--reason", "first")
    tree.commit().git("sparse-checkout", "set", "--no-cone", "/kernels/", "/lockstep.toml")
    result = tree.edit(A, *FENCE).run("waive", "--all", "--reason", "second")
    assert result.code == 2 and "sparse-checkout add" in result.err
    tree.git("sparse-checkout", "add", "/lockstep-waivers.toml")
    assert tree.run("waive", "--all", "--reason", "second").code == 0
    assert all(reason in tree.read("lockstep-waivers.toml") for reason in ("first", "second"))


@pytest.mark.parametrize(
    "family",
    [
        'pattern = "{folder}/{name}_{target}.py"',
        'pattern = "a::b/c::d_{target}.py::load"',
        'members = ["a::b/c::d_sm90.py", "**/c::d_sm100.py"]',
    ],
)
def test_a_path_may_hold_two_colons(tree, family):
    ours, theirs = "a::b/c::d_sm90.py", "a::b/c::d_sm100.py"
    tree.write({"lockstep.toml": f"[family.k]\n{family}\n", ours: KERNEL, theirs: KERNEL})
    assert places(tree.commit().edit(ours, *BARRIER).loud()) == [(theirs, "load")]
    assert "sync_threads" in tree.run("diff", ours).out
    assert tree.run("port", "--write").code == 0 and tree.read(theirs) == tree.read(ours)
