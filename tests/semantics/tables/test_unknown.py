"""No value is wrong, whatever the unknown ones turn out to be."""

import itertools
import random

import pytest

from tests.semantics.tables.programs import UNKNOWNS, agrees, evaluated, executed, table_of

TAINTED = [
    "X = 1 if U else 2",
    "X = 1\nif U: X = 2",
    "X = [1]\nif U: X.append(2)",
    "X = [1]\nU and X.append(2)",
    "X = [1]\nalias = X if U else []\nalias.append(2)",
    "X = [1]\n{0: [], 1: X}[U].append(2)",
    "X = [1]\noutside.spoil(X)",
    "X = [1]\noutside.call(lambda: X.append(2))",
    "X = 1\ndef f():\n    global X\n    X = 2\noutside.call(f)",
    "d = {'a': 1}\nd['a' if U else 'b'] = 2\nX = d['a']",
    "d = {'a': 1}\nif U: del d['a']\nX = len(d)",
    "d = {'a': [1]}\nif U: d['a'].append(2)\nX = d == {'a': [1]}",
    "X = 0\nfor _ in outside.some(): X += 1",
    "a = b = X = 0\nfor _ in outside.some(): X, b, a = b, a, 1",
    "X = 0\nwhile X < U: X += 1",
    "X = 0\nfor i in range(3):\n    if U: break\n    X = i",
    "X = 0\nfor i in range(3):\n    if U: break\nelse: X = 1",
    "L = []\ndef f():\n    if U: return\n    L.append(1)\nf()\nX = len(L)",
    "try:\n    X = 1\n    outside.risk()\n    X = 2\nexcept ZeroDivisionError: pass",
    "X = 1\ntry:\n    X = 2\n    outside.risk()\n    X = 1\nexcept ZeroDivisionError: pass",
    "L = [1]\ntry: L.append(2); outside.risk(); L.pop()\nexcept Exception: pass\nX = len(L)",
    "try: import msvcrt\nexcept ImportError: X = False\nelse: X = True",
    "try:\n    import missing\n    X = True\nexcept ImportError:\n    X = False",
    "import contextlib\nX = 1\nwith contextlib.suppress(Exception):\n    X = 2 // U",
    "import sys\nX = sys.platform == 'linux'",
    "import sys\nX = sys.platform in {'linux'}",
    "import sys\nX = {'linux': 1}.get(sys.platform)",
    "import sys\nX = f'{sys.platform}'",
    "import os\nX = bool(os.environ.get('A'))",
    "X = 1\nglobals().update(X=2)",
    "X = 1\nexec('X = 2')",
    "it = iter([1, 2])\nif U: next(it)\nX = next(it)",
    "class C: pass\nc = C()\nc.a = 1\nsetattr(c, 'a' if U else 'b', 2)\nX = c.a",
    "class C:\n    a = 1\nc, d = C(), C()\n(c if U else d).a = 2\nX = c.a",
    "class C:\n    def __eq__(self, other): return True\nX = C() == 1",
    "def g():\n    row = [1]\n    yield row\n    row.append(2)\nX = [len(r) for r in g()]",
    "X = str({'a', 'b'})",
    "class C:\n    a = 1\nwith outside.lock: C.a = 2\nX = C.a",
    "rows = [[1]]\noutside.call(lambda: [r.clear() for r in rows])\nX = len(rows[0])",
    "class C: pass\nc = C()\nc.a = 1\nc.__dict__['a'] = 2\nX = c.a",
    "seen = set()\ndef g():\n    for i in (1, 1):\n        if i not in seen: yield i\n"
    "X = 0\nfor i in g(): seen.add(i); X += 1",
    "N = 1\ndef g(): yield N\nit = g()\nN = 2\nX = next(it)",
    "a = b = X = 0\ndef f():\n    global a, b, X\n    X, b, a = b, a, 1\n"
    "[f() for _ in outside.some()]",
    "import typing\nclass P(typing.NamedTuple):\n    a: int\n    def __len__(self): return 5\n"
    "X = len(P(1))",
    "*X = [1]",
    "match [U]:\n    case [1]: X = 1\n    case _: X = 2",
]

STILL_KNOWN = {
    "X = 1 if U else 1": 1,
    "X = [1]\nif U: other = 2": [1],
    "X = 1\nif U: raise ValueError('unsupported')": 1,
    "X = [1]\nprint(X)\nimport logging\nlogging.info('%s', X)": [1],
    "X = (1, 2)\noutside.use(X)": [1, 2],
    "X = bool(U and 0), not (U or 1), (f'a{U}' if V else 'b') is None": [False, False, False],
    "d = {'a': 1}\nif U: d['b'] = 2\nX = d['a']": 1,
    "X = 1 in (U, 1)": True,
    "import sys\nX = 1\nsys.modules[__name__].X = 2": 2,
    "X = 1\ntry: import missing\nexcept ImportError: missing = None": 1,
    "X = [1]\n@outside.jit\ndef kernel(a):\n    return a in X": [1],
}


@pytest.mark.parametrize("program", TAINTED)
def test_what_could_differ_is_unknown(tree, program):
    assert set(evaluated(tree, UNKNOWNS + program)) == {"unknown"}


@pytest.mark.parametrize("program", STILL_KNOWN)
def test_the_rest_stays_known(tree, program):
    assert evaluated(tree, UNKNOWNS + program) == STILL_KNOWN[program]


def test_only_the_field_is_unknown_and_it_says_why(tree):
    program = """
        import os
        from dataclasses import dataclass
        @dataclass(frozen=True)
        class Row:
            name: str
            fast: bool
        ROWS = (Row("a", True) if os.getenv("FAST") else Row("a", False),)
    """
    (row,) = table_of(tree, program).rows
    why = "`os.getenv` is outside the tree (table.py:7)"
    assert row.fields == {"name": "a", "fast": {"unknown": why}}


@pytest.mark.parametrize(
    ("program", "names", "has_gap"),
    [
        ("ROWS = [A]\nROWS.append(B)\nROWS += [C]", ["a", "b", "c"], False),
        ("ROWS = [A]\nif U: ROWS.append(B)\nROWS.append(C)", ["a", "b?", "c"], False),
        ("ROWS = [A]\ntry: import b; ROWS.append(B)\nexcept ImportError: pass", ["a", "b?"], False),
        ("ROWS = (A,)\nif U: ROWS += (B,)", ["a", "b?"], False),
        ("ROWS = [r for r in (A, B) if r is A or U]", ["a", "b?"], False),
        ("ROWS = {'a': A}\nif U: ROWS['b'] = B", ["a", "b?"], False),
        ("ROWS = (A, *outside.more(), B)", ["a", "b"], True),
        ("ROWS = (A, outside.one())", ["a"], True),
        ("ROWS = [A]\nfor n in outside.some(): ROWS.append({'name': n})", ["a"], True),
        ("ROWS = [A]\ndef register(row):\n    ROWS.append(row)", ["a"], True),
        ("ROWS = [A]\ndef add(row):\n    ROWS.append(row)\nadd(B)", ["a", "b"], False),
        ("ROWS = outside.load()", [], True),
        ("ROWS = [{}['missing']]", [], True),
    ],
)
def test_rows_in_doubt_are_said(tree, program, names, has_gap):
    table = table_of(tree, f"{UNKNOWNS}A, B, C = ({{'name': n}} for n in 'abc')\n{program}")
    assert [row.name + "?" * bool(row.doubt) for row in table.rows] == names
    assert bool(table.gaps) == has_gap


class Writer:
    """Random programs over three numbers, two lists and a dict, which may alias."""

    def __init__(self, seed, with_unknowns):
        self.pick = random.Random(seed).choice
        self.with_unknowns = with_unknowns

    def number(self, depth=2):
        atoms = ["a", "b", "c", "0", "1", "2", "len(p)", "sum(q)", "d.get('k', 3)", "len(d)"]
        if not depth:
            return self.pick(atoms + ["U", "V"] * self.with_unknowns)
        x, y, z = (self.number(depth - 1) for _ in range(3))
        forms = [x, x, f"({x} + {y}) % 5", f"({x} if {y} else {z})", f"({x} and {y})"]
        forms += [f"({x} or {y})", f"int({x} < {y} <= {z})", f"int({x} in p)", f"max({x}, {y})"]
        return self.pick(forms)

    def listed(self):
        x = self.number(1)
        forms = ["p", "q", f"[{x}]", "list(p)", "(p + q)[:3]", f"(p if {x} else q)", "sorted(q)"]
        return self.pick([*forms, f"[i + 1 for i in q if i != {x}]", "[*p, 1]", "box[0]"])

    def simple(self, exits):
        x, name, items = self.number(), self.pick("abc"), self.pick("pq")
        forms = [f"{name} = {x}", f"{name} += {x}", f"{items} = {self.listed()}"]
        forms += [f"{self.listed()}.append({x})", f"{items} += [{x}]", f"d['k'] = {x}"]
        forms += [f"d[str({x})] = 1", "d.pop('k', 0)", f"box[0] = {items}", f"{items}.reverse()"]
        forms += [f"{name} = {name} // {x}"] * ("raise ValueError" in exits)
        forms += [f"{name} = f({x}, {items})"] * ("return x" not in exits)
        if self.with_unknowns and self.pick(range(4)) == 0:
            forms += [f"outside.spoil({items})", f"{items}.extend(outside.some())"]
        return self.pick(forms + exits)

    def block(self, depth, exits):
        return [line for _ in range(self.pick((1, 2, 3))) for line in self.statement(depth, exits)]

    def statement(self, depth, exits):
        def under(header, *more):
            return [header, *(f"    {line}" for line in self.block(depth - 1, [*exits, *more]))]

        kind = self.pick(range(9)) if depth else 9
        if kind < 2:
            return under(f"if {self.number(1)}:") + (under("else:") if kind else [])
        if kind == 2:
            over = self.pick(["(0, 1)", "p[:2]", *["outside.some()"] * self.with_unknowns])
            loop = under(f"for {self.pick('abc')} in {over}:", "break", "continue")
            return loop + (under("else:") if self.pick((0, 1)) else [])
        if kind == 3:
            return under("try:", "raise ValueError") + under("except Exception:")
        return [self.simple(exits)]

    def program(self):
        lines = ["a, b, c, p, q, d = 0, 1, 2, [1], [], {}", "box = [q]", "def f(x, p):"]
        lines += [f"    {line}" for line in ("global a, b, c, q", *self.block(2, ["return x"]))]
        lines += ["    return 4", *self.block(3, []), *self.block(2, [])]
        return UNKNOWNS + "\n".join([*lines, "X = [a, b, c, p, q, d, box, len(p), p == q]"])


@pytest.mark.parametrize("seed", range(60))
def test_generated_programs_come_out_as_in_python(tree, seed):
    program = Writer(seed, with_unknowns=False).program()
    assert evaluated(tree, program) == executed(program), program


@pytest.mark.parametrize("seed", range(150))
def test_generated_programs_are_never_wrong(tree, seed):
    program = Writer(seed, with_unknowns=True).program()
    got = evaluated(tree, program)
    for first, second in itertools.product((0, 1), repeat=2):
        assert agrees(got, executed(program, first, second)), program
