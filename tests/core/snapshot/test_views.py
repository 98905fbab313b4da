"""A folder, the work tree, the index and a commit of the same files all answer alike."""

import os

import pytest

from lockstep.core.errors import UnreadableError
from lockstep.core.snapshot import stored
from lockstep.core.snapshot.folder import Folder, WorkTree
from lockstep.core.snapshot.locate import find_repository
from lockstep.core.snapshot.moves import find_moves
from lockstep.core.text import MAX_FILE_BYTES

VIEWS = {
    "folder": lambda repository: Folder(repository.root),
    "work tree": WorkTree,
    "index": stored.index,
    "commit": lambda repository: stored.commit(repository, repository.commit_id("HEAD")),
}
LINKS = {
    "b/link.cu": "../a/real.cu",
    "b/chain.cu": "link.cu",
    "folder": "a",
    "b/broken.cu": "gone.cu",
    "b/loop.cu": "loop.cu",
    "b/out.cu": "../../secret",
}


@pytest.fixture(params=VIEWS)
def opened(request, tree):
    return lambda: VIEWS[request.param](find_repository(tree.commit().root, from_top=True))


@pytest.fixture
def view(opened, tree):
    tree.write({"a/real.cu": "x\n", "a/deep/empty.cu": "", "../secret": "s"})
    for path, destination in LINKS.items():
        tree.link(path, destination)
    return opened()


def test_links_lead_to_the_real_file(view, tree):
    for path in ("a/real.cu", "b/link.cu", "b/chain.cu", "folder/real.cu", "b/../a/./real.cu"):
        assert (view.route(path).real, view.read(path)) == ("a/real.cu", b"x\n")
        assert view.digest(path) == tree.git("hash-object", "a/real.cu")
    assert view.route("b/chain.cu").links == ("b/chain.cu", "b/link.cu")
    assert view.read("a/deep/empty.cu") == b""


def test_what_cannot_be_read_says_why(view, tree):
    causes = {
        "b/broken.cu": "broken symlink",
        "b/loop.cu": "loop",
        "b/out.cu": "outside",
        "../secret": "outside",
        str(tree.root / "a/real.cu"): "outside",
        ".git/config": "outside",
        "a": "does not exist",
        "a/real.cu/x": "does not exist",
        "nul\0": "does not exist",
    }
    for path, cause in causes.items():
        with pytest.raises(UnreadableError, match=cause):
            view.read(path)


def test_patterns(view):
    assert view.glob("a/**/*.cu") == ["a/deep/empty.cu", "a/real.cu"]
    assert view.glob("folder/*.cu") == ["folder/real.cu"]
    assert view.glob("b/*") == sorted(path for path in LINKS if path.startswith("b/"))
    assert view.glob("../*") == view.glob(".git/*") == []


def test_a_large_file_is_refused_and_the_next_is_read(opened, tree):
    tree.write({"large.cu": b" " * (MAX_FILE_BYTES + 1), "small.cu": "x"})
    view = opened()
    with pytest.raises(UnreadableError, match="over the limit"):
        view.read("large.cu")
    assert view.read("small.cu") == b"x"


def test_the_work_tree_has_new_files_but_no_ignored_or_deleted_ones(tree):
    tree.write({".gitignore": "built.cu", "old.cu": "", "kept.cu": ""}).commit()
    tree.write({"built.cu": "", "new.cu": "", "old.cu": None})
    assert WorkTree(find_repository(tree.root, from_top=True)).glob("*.cu") == ["kept.cu", "new.cu"]


def test_a_pipe_is_not_opened(tree):
    os.mkfifo(tree.root / "pipe.cu")
    assert Folder(tree.root).glob("*") == [] and not Folder(tree.root).exists("pipe.cu")


def test_near_copies_that_move_together_keep_their_own_past(tree):
    text = "".join(f"line {number}\n" for number in range(9))
    tree.write({"old/x/a.cu": text, "old/x/b.cu": text, "old/other.cu": "unlike\n"})
    tree.write({"new/y/a.cu": text + "more\n", "new/y/b.cu": text, "new/fresh.cu": "novel\n"})
    before, after = Folder(tree.root / "old"), Folder(tree.root / "new")
    assert find_moves(before, after, after.candidates()) == {"y/a.cu": "x/a.cu", "y/b.cu": "x/b.cu"}


def test_equal_copies_that_are_renamed_keep_their_own_target(tree):
    text = "".join(f"line {number}\n" for number in range(9))
    tree.write({"old/sm100/scan.cu": text, "old/sm90/scan.cu": text + "own\n"})
    tree.write({"new/sm100/sum.cu": text + "own\n", "new/sm90/sum.cu": text + "own\n"})
    before, after = Folder(tree.root / "old"), Folder(tree.root / "new")
    moves = find_moves(before, after, after.candidates())
    assert moves == {"sm100/sum.cu": "sm100/scan.cu", "sm90/sum.cu": "sm90/scan.cu"}


@pytest.mark.parametrize("staged", [True, False])
def test_a_listing_that_was_begun_ahead_is_used_only_once(tree, staged):
    repository = find_repository(tree.write({"a.cu": "x\n"}).commit().root, from_top=True)
    opened = VIEWS["index" if staged else "work tree"]
    repository.list_ahead(staged=staged)
    assert opened(repository).candidates() == ["a.cu"]
    tree.write({"b.cu": "y\n"}).git("add", "b.cu")
    assert opened(repository).candidates() == ["a.cu", "b.cu"]
