import pytest

from tests.siblings.features.support import PYTHON, PYTHON_WITHOUT, pair

TUNED = PYTHON_WITHOUT.replace("load(q) @", "load(q, 2) @")


def diff(tree, *arguments):
    result = tree.run("diff", *arguments)
    assert result.code == 0, result.err
    return result.out


def test_invisible_differences_are_gone(tree):
    a = "def run_sm90(x):\n    acc = f(x, a=1, b='s')  # one\n    g(acc, acc, spin=1)\n"
    b = 'def run_sm100(x):\n    t = f(\n        x, b="s", a=1,\n    )\n    g(t, t)\n'
    out = diff(pair(tree, a, b, family='differs = ["spin"]'), "attn_sm90.py")
    assert out.endswith("No differences; 3 statements shared.\n")


def test_indentation_is_a_difference(tree):
    a = "def run(x):\n    if x:\n        f(x)\n        g(x)\n"
    out = diff(pair(tree, a, a.replace("        g", "    g")), "attn_sm90.py")
    assert "1 changed" in out


def test_unified_in_a_narrow_terminal(tree):
    out = diff(pair(tree, PYTHON, PYTHON_WITHOUT), "attn_sm90.py", "--width", "80")
    assert "-    3 def attend(q, k, scale, softcap):\n+    3 def attend(q, k, scale):" in out
    assert "-    6   if softcap > 0:" in out
    assert "3 changed, 2 only in sm90, 0 only in sm100" in out


@pytest.mark.parametrize("width", [120, 200])
def test_side_by_side_fits_the_terminal(tree, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    long = PYTHON.replace("store(scores)", f"store({' + '.join(['scores'] * 90)}, '{'x' * 150}')")
    lines = diff(pair(tree, long, PYTHON_WITHOUT), "attn_sm90.py", "--full").splitlines()
    assert max(map(len, lines)) <= width
    assert any("softcap):" in line and "| " in line and "scale):" in line for line in lines)


def test_one_feature(tree):
    pair(tree, PYTHON, TUNED)
    assert "load(q, 2)" in diff(tree, "attn_sm90.py")
    out = diff(tree, "attn_sm90.py", "--feature", "cap")
    assert "load(q, 2)" not in out
    assert "tanh" in out


def test_two_paths_need_no_rules_and_may_lie_anywhere(tree, tmp_path):
    tree.write({"old.py": PYTHON})
    (tmp_path / "new.py").write_text(PYTHON_WITHOUT)
    assert "2 only in" in diff(tree, "old.py", "../new.py")


def test_two_functions(tree):
    tree.write({"k.cu": "void dot_row() { a(); b(); }\nvoid dot_batched() { a(); }\n"})
    assert "1 only in row" in diff(tree, "k.cu::dot_row", "k.cu::dot_batched")


def test_source_cannot_reach_the_terminal(tree):
    hostile = PYTHON.replace("store(scores)", 'store("\x1b[2J\u202e", \x07)')
    out = diff(pair(tree, hostile, PYTHON), "attn_sm90.py")
    assert "\\x1b[2J" in out
    assert all(line.isprintable() for line in out.splitlines())


def test_colour_marks_the_tokens_that_differ(tree, monkeypatch):
    monkeypatch.setattr("lockstep.cli.diff.use_colour", lambda: True)
    assert "\x1b[31m, softcap\x1b[0m" in diff(pair(tree, PYTHON, PYTHON_WITHOUT), "attn_sm90.py")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["attn_sm9.py"], "did you mean `attn_sm90.py`"),
        (["lone.py"], "has no sibling"),
        (["lone.py", "lone.py"], "given twice"),
        (["lone.py::missing", "attn_sm90.py::attend"], "has no function"),
        (["attn_sm90.py", "--feature", "cop"], "did you mean `cap`"),
    ],
)
def test_bad_input(tree, arguments, complaint):
    result = pair(tree, PYTHON, PYTHON).write({"lone.py": "x = 1\n"}).run("diff", *arguments)
    assert result.code == 2
    assert complaint in result.err
