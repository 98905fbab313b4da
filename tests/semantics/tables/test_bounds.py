"""Hostile tables end, in a process with little memory and time, and say what is unknown."""

import json
import resource
import subprocess
import sys

import pytest

from tests.semantics.tables.programs import RULES, evaluated

# The later ones are there to be read after the earlier ones have run away.
RUNAWAYS = {
    "sum": "X = " + " + ".join(["1"] * 10_000),
    "attributes": "import a\nX = a" + ".b" * 10_000,
    "calls": "X = f" + "()" * 10_000,
    "signs": "X = " + "-" * 10_000 + "1",
    "brackets": "X = " + "[" * 5_000 + "]" * 5_000,
    "lambdas": "X = " + "lambda a, b: " * 5_000 + "1",
    "conditions": "X = " + "1 if 0 else \\\n" * 5_000 + "1",
    "strings": "X = (" + "'a'\n" * 10_000 + ")",
    "in a formatted string": "X = f'{" + "1+" * 10_000 + "1}'",
    "in a function": "def f():\n    return " + "1+" * 10_000 + "1\nX = f()",
    "branches": "if 0: X = 0\n" + "elif 0: X = 1\n" * 5_000,
    "indents": "".join(f"{' ' * n}if 1:\n" for n in range(900)) + " " * 900 + "X = 1",
    "long string": "X = 'a' * 10**9",
    "long list": "X = [0] * 10**9",
    "power": "X = 2 ** 10**9",
    "shift": "X = 1 << 10**10",
    "padding": "X = 'a'.ljust(10**10)",
    "width": "X = f'{1:{10**10}}'",
    "percent": "X = '%9999999999d' % 1",
    "format": "X = '{:{}}'.format(1, 10**10)",
    "many widths": "X = ('%(a)999999s' * 8000) % {'a': 1}",
    "many filled fields": "X = ('{0:a<999999}' * 8000).format(1)",
    "counting in a range": "X = range(10**15).count(1.5)",
    "shared halves, as a name": "import collections\nt = ()\nfor _ in range(99): t = (t, t)\n"
    "X = collections.namedtuple(t, [])",
    "indices that are not followed": "with a: X = " + "a[" * 9 + "1]" + "[1]" * 60 + "]" * 8,
    "join": "X = ('a' * 90_000).join(['b'] * 90_000)",
    "replace": "X = ('a' * 90_000).replace('a', 'b' * 90_000)",
    "doubling": "X = 'ab'\nfor _ in range(99): X += X",
    "doubling in place": "X = [1]\nfor _ in range(99): X += X",
    "squaring": "X = 3\nfor _ in range(99): X *= X",
    "shared halves": "t = ()\nfor _ in range(99): t = (t, t)\nX = {t}",
    "shared halves, shown": "X = ()\nfor _ in range(30): X = (X, X)",
    "range": "X = sum(range(10**12))",
    "product": "import itertools\nX = len(list(itertools.product(range(99), repeat=9)))",
    "loop": "X = 0\nwhile True: X += 1",
    "recursion": "def f(n): return f(n + 1)\nX = f(0)",
    "import cycle": "from other import Y as X",
    "one hash": "X = len({i * (2**61 - 1) for i in range(99_999)})",
    "searching": "a = 'a' * 99_999\nX = sum('ab' in a for _ in range(99_999) for _ in range(9))",
    "nested loops": "X = 0\nfor _ in range(9999):\n    for _ in range(9999): X += 1",
    "wide recursion": "def f(n): return f(n + [1]) + f(n + [2])\nX = f([])",
}


def _cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (90, 90))


def test_runaways_are_unknown_and_spare_the_other_fields(tree):
    cycle = list(RUNAWAYS).index("import cycle")
    files = {"lockstep.toml": RULES, "other.py": f"from table import R{cycle} as Y"}
    lines = []
    for number, program in enumerate(RUNAWAYS.values()):
        files[f"m{number}.py"] = f"{program}\n".encode()
        lines.append(f"from m{number} import X as R{number}")
    fields = ", ".join(f"{name!r}: R{number}" for number, name in enumerate(RUNAWAYS))
    files["table.py"] = "\n".join([*lines, f"ROWS = [{{{fields}, 'name': 'r', 'fine': 1 + 1}}]"])
    tree.write(files)
    command = [sys.executable, "-m", "lockstep", "table", "--format", "json"]
    done = subprocess.run(command, cwd=tree.root, capture_output=True, text=True, preexec_fn=_cap)
    assert done.returncode == 0, done.stderr
    row = json.loads(done.stdout)["tables"]["t"]["r"]
    assert row["fine"] == 2
    assert [name for name in RUNAWAYS if "unknown" not in str(row[name])[:20]] == []


def test_a_value_that_holds_itself_is_cut_off(tree):
    assert "too large" in str(evaluated(tree, "X = []\nX.append(X)"))


@pytest.mark.parametrize(
    "program",
    [
        "open('ran', 'w').close()",
        "import pathlib\npathlib.Path('ran').touch()",
        "exec(\"open('ran', 'w')\")",
        "import helper\nhelper.touch()",
    ],
)
def test_nothing_is_run(tree, monkeypatch, program):
    monkeypatch.chdir(tree.root)
    evaluated(tree, f"{program}\nX = 1", helper="def touch(): open('ran', 'w')")
    assert not (tree.root / "ran").exists()
    assert "helper" not in sys.modules


def test_a_format_cannot_look_into_the_evaluator(tree):
    assert set(evaluated(tree, "def f(): pass\nX = '{0.scope}'.format(f)")) == {"unknown"}


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        (" + ".join(["1"] * 390), 390),
        ("abs(" * 28 + "1" + ")" * 28, 1),
        ("(" * 28 + "1" + ")" * 28, 1),
        ("0 if 0 else " * 390 + "1", 1),
        ("len([" + "(1, 2), " * 3_000 + "])", 3_000),
    ],
    ids=["sum", "calls", "brackets", "conditions", "items"],
)
def test_what_is_just_within_the_bounds_is_read(tree, expression, value):
    assert evaluated(tree, f"X = {expression}") == value
