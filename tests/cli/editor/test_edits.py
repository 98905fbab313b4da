"""The edits that an editor is handed, and the unsaved text that it hands over."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygls.workspace import Workspace

from lockstep.cli import lsp
from lockstep.cli.editor.actions import line_edits
from lockstep.cli.editor.session import Buffers, KeptBases
from lockstep.core.text import as_if_saved
from lockstep.engine.run.project import Request, open_project
from lockstep.engine.waivers.suggested import comment_above
from lockstep.siblings.search.files import SearchedFiles

LINES = st.lists(st.sampled_from(["a", "b", "", "cd"]), min_size=1, max_size=5)


@given(old=LINES, new=LINES)
def test_line_edits_make_the_new_text(tmp_path_factory, old, new):
    root, text = tmp_path_factory.getbasetemp(), "\n".join(old)
    (root / "kernel.cu").write_text(text)

    def offset(position):
        assert position.character <= len(old[position.line])
        return sum(len(line) + 1 for line in old[: position.line]) + position.character

    for edit in reversed(line_edits(Buffers(Workspace(None), root), "kernel.cu", new)):
        text = text[: offset(edit.range.start)] + edit.new_text + text[offset(edit.range.end) :]
    assert text == "\n".join(new)


@pytest.mark.parametrize(
    ("path", "text", "placed"),
    [
        ("k.py", "f(a,\n  b)\n", (2, "  # W -- ")),
        ("k.py", "x = a + \\\n  b\n", (1, "# W -- ")),
        ("k.py", "f('''a\n  b''')\n", (1, "# W -- ")),
        ("k.cu", "f(a,\n\tb);\n", (2, "\t// W -- ")),
        ("k.cu", "#define F(a) \\\n  g(a);\n", (2, "  /* W --  */ \\")),
        ("k.toml", "[a]\nb = 1\n", (2, "# W -- ")),
        ("k.json", '{\n"a": 1}\n', None),
    ],
)
def test_a_comment_never_changes_the_code(path, text, placed):
    assert comment_above(text, path, 2, "W") == placed


@pytest.mark.parametrize(
    ("saved", "shown"),
    [
        (b"a;\r\nb;\r\n", "a;\nb;\n"),
        ("a;\n".encode("utf-16"), "a;\n"),
        (b'f("\xe9");\n', 'f("é");\n'),
        (b'f("\xe9");\n', 'f("\ufffd");\n'),
    ],
)
def test_decoding_is_no_edit(saved, shown):
    assert as_if_saved(shown, saved, "k.cu") == saved
    assert as_if_saved(f"{shown}c;\n", saved, "k.cu").endswith(b";\nc;\n")


def test_unsaved_text_is_a_change_though_git_sees_none(tree):
    os.utime(tree.write({"k.cu": "a;\n"}).root / "k.cu", (1, 1))  # git distrusts a recent stamp.
    project = open_project(Request(tree.commit().root, unsaved={"k.cu": "b;\n"}))
    assert project.facts.snapshot.may_differ(project.bases[0], bool) == ["k.cu"]


def test_without_pygls_the_command_says_what_to_install(tree, monkeypatch):
    monkeypatch.setattr(lsp, "find_spec", lambda _: None)
    result = tree.run("lsp")
    assert result.code == 2 and "[lsp]" in result.err


def test_a_base_is_read_again_only_if_it_or_the_rules_change(tree):
    kept = KeptBases()

    def index():
        project = kept.reuse(open_project(Request(tree.root)))
        return project.facts.of(project.bases[0]).once(SearchedFiles).index

    tree.write({"a.py": "first = 1\n"}).commit()
    first = index()
    tree.write({"a.py": "first = 2\n", "b.py": "second = 1\n"})
    assert index() is first and sorted(first.paths) == ["a.py"]
    tree.commit()
    assert sorted(index().paths) == ["a.py", "b.py"]
    tree.write({"lockstep.toml": 'exclude = ["a.py"]\n'})
    assert sorted(index().paths) == ["b.py"]
