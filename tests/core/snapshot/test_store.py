import pytest

from lockstep.core.errors import LockstepError
from lockstep.core.store import atomic


def test_a_file_keeps_its_mode(tmp_path):
    file = tmp_path / ("n" * 250)
    atomic.write(file, b"one", expected=None)
    file.chmod(0o750)
    atomic.write(file, b"two", expected=b"one")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"two", 0o750)


@pytest.mark.parametrize(
    ("name", "expected", "cause"),
    [
        ("file", None, "already exists"),
        ("file", b"earlier", "changed while"),
        ("link", b"kept", "symlink"),
        ("gone", b"kept", "not on disk"),
        ("no/folder", None, "cannot be written"),
    ],
)
def test_a_refusal_leaves_everything_as_it_was(tree, name, expected, cause):
    tree.write({"file": "kept"}).link("link", "file")
    with pytest.raises(LockstepError, match=cause):
        atomic.write(tree.root / name, b"new", expected=expected)
    assert tree.read("file") == "kept"
    assert sorted(file.name for file in tree.root.iterdir()) == ["file", "link"]
