"""Ordinary Python comes out exactly as it does when it is run."""

import pytest

from tests.semantics.tables.programs import evaluated, executed

IMPORTS = """
import collections, copy, dataclasses, enum, functools, itertools, math, operator, types, typing
from dataclasses import dataclass, field, replace
"""

EXPRESSIONS = [
    "1 + 2 * 3 - 7 // 2, -7 % 3, 2 ** 10, 1 << 4 | 3 & 1 ^ 8, ~5, 7 / 2, 0x10, 1_000",
    "1 < 2 <= 2 != 3, 3 > 4 > 1 // 0, None is None, 1 not in (2, 3), 'a' in 'cat'",
    "0 or '' or 'x', 1 and [] and 2, not (), 'a' if 0 else 'b'",
    r"""f"{1 + 1:03d}|{'a'!r}|{{}}|\t{2.5:.{2}f}" "x", 'a' 'b', r'\n', '%s-%02d' % ('a', 3)""",
    "'a_b'.split('_'), '-'.join(map(str, range(3))), 'sm90'.removeprefix('sm').zfill(3).upper()",
    "'{}x{n}'.format(1, n=2), 'abc'[::-1], 'a b'.replace(' ', ''), 'ab'.startswith(('x', 'a'))",
    "(*range(2), *'ab'), [*{1: 2}], {**{'a': 1}, 'b': 2}, {'a': 1} | {'a': 2}, [0] * 2 + [1]",
    "{1, 2} | {3}, frozenset({1, 2}) - {1}, {1} <= {1, 2}, {1, 2}.intersection(x for x in [2])",
    "[(a, b) for a in range(3) if a for b in range(a) if b != 1]",
    "{k: v for k, v in zip('ab', (1, 2))}, dict.fromkeys('ab', 0), abs(-1)",
    "sorted(['bb', 'a'], key=len, reverse=True), min((3, 1)), max([], default=0), sum([[1]], [])",
    "any(1 // x for x in (1, 0)), all([]), next((x for x in (1, 2) if x > 5), None), len({1: 2})",
    "list(enumerate('ab', 1)), list(reversed([1, 2])), list(filter(None, [0, 1])), divmod(7, 2)",
    "dict(a=1).get('b', 2), list({'a': 1}.items()), {'a': 1}.keys() & {'a'}",
    "isinstance(True, int), isinstance('', (list, tuple)), int('12'), bool([]), round(2.5)",
    "list(itertools.product('ab', (1, 2))), list(itertools.chain([1], (2,))), math.ceil(1.5)",
    "functools.reduce(lambda a, b: a * b, [2, 3], 1), functools.partial(max, 3)(1), (y := 2) + y",
    "sorted([(2, 'a'), (1, 'b')], key=operator.itemgetter(0)), types.SimpleNamespace(a=1)",
    "tuple({(512, 512), (64, 64), (576, 512), (128, 128)}), list(frozenset({8, 16, 0, 24}))",
]

PROGRAMS = {
    "arguments": """
        def f(a, /, b=2, *rest, c, d=4, **more): return [a, b, rest, c, d, more]
        X = f(1, c=3), f(*(1, 2, 3), **{"c": 5, "a": 6})
    """,
    "defaults are bound when the function is defined": """
        A = 1
        def f(x=A, seen=[]):
            seen.append(x)
            return x, A, len(seen)
        A = 2
        X = f(), f()
    """,
    "closures": """
        count = 0
        def counter():
            n = 0
            def step():
                nonlocal n
                global count
                n, count = n + 1, count + 10
                return n
            return step
        step = counter()
        X = step(), step(), count, [f() for f in [lambda: i for i in range(2)]]
    """,
    "a remembered call sees a change": """
        A, B = 1, iter([5, 6])
        def f(x): return x + A
        def g(): return next(B)
        X = [f(1), g()]
        A = 2
        X += [f(1), g(), g.__name__]
    """,
    "loops": """
        X, n = [], 0
        for a, (b, *c) in [(1, (2, 3, 4)), (5, (6,)), (7, (8,))]:
            if a == 5: continue
            X.append(c)
        else: X.append("done")
        while True:
            n += 1
            if n > 3: break
        else: n = -1
        for item in X:
            if len(X) < 5: X.append(n)
    """,
    "mutation and aliases": """
        a = b = [3, 1]
        b += [2]; b.sort(); b.insert(0, 9); b.pop(); del b[1]; b[0] += 1
        d = {"k": a}
        d.setdefault("j", []).append(1); d.update(z=1); del d["z"]
        s = t = {1}
        t |= {2}; t.discard(1)
        shallow, deep = copy.copy(d), copy.deepcopy(d)
        a.append(0)
        X = a, d, s, shallow, deep
    """,
    "generators": """
        def g(n):
            for i in range(n): yield i
            yield from "ab"
        items = [1]
        lazy = (x * 2 for x in items)
        items.append(2)
        X = list(g(2)), next(lazy), list(lazy), list(lazy)
    """,
    "exceptions": """
        def f(d):
            try: return d["a"]
            except (TypeError, LookupError): return "missing"
            finally: d["seen"] = True
        d = {}
        X = f(d), f({"a": 1}), d, getattr(types.SimpleNamespace(), "a", 0)
    """,
    "match": """
        def f(x):
            match x:
                case 1 | 2: return "small"
                case None: return "none"
                case other if other > 5: return other
        X = [f(x) for x in (2, None, 9, 4)]
    """,
    "dataclasses": """
        @dataclass(frozen=True)
        class Base:
            KIND: typing.ClassVar[str] = "k"
            name: str
            tags: list = field(default_factory=list)
            size: int = field(default=0, kw_only=True)
            @property
            def double(self): return self.size * 2
            @classmethod
            def of(cls, name): return cls(name, size=1)
            def __post_init__(self): object.__setattr__(self, "name", self.name.upper())
        @dataclass(frozen=True)
        class Child(Base):
            extra: int = 7
            def __post_init__(self):
                super().__post_init__()
                self.tags.append(self.KIND)
        c = Child.of("a")
        X = c.double, Child("b", [], 1), replace(c, size=5), c == c, dataclasses.asdict(Base("z"))
    """,
    "classes": """
        class A:
            heirs = []
            def __init_subclass__(cls): A.heirs.append(cls.__name__)
            def __init__(self, x): self.x = x
            def who(self): return ["A"]
            @staticmethod
            def one(): return 1
        class B(A):
            def who(self): return ["B", *super().who()]
        class C(A):
            def who(self): return ["C", *super().who()]
        class D(B, C): pass
        X = D(2).who(), D(2).x, D.one(), isinstance(D(1), C), A.heirs
    """,
    "named tuples": """
        class P(typing.NamedTuple):
            x: int
            y: int = 2
        Q = collections.namedtuple("Q", "a b", defaults=[0])
        x, y = P(1)
        X = P(1)._replace(y=3), Q(5), P(1)[1], P(1) == (1, 2), x + y, Q._fields
    """,
    "enumerations": """
        class Color(enum.Enum):
            RED = enum.auto()
            BLUE = enum.auto()
            CRIMSON = 1
        class Level(enum.IntEnum): LOW, HIGH = 1, 5
        class Kind(str, enum.Enum): A = "a"
        class Cap(enum.IntFlag):
            R = enum.auto(); W = enum.auto(); E = enum.auto()
        X = (list(Color), Color(2).name, Color["RED"] is Color.CRIMSON, Level.HIGH + 1, Kind.A,
             f"{Level.LOW}", Kind.A == "a", int(Cap.R | Cap.E), Cap.W in Cap.R | Cap.W)
    """,
    "decorators": """
        X = []
        def register(name):
            def add(f):
                X.append((name, f()))
                return f
            return add
        @register("a")
        def one(): return 1
        @functools.lru_cache(maxsize=None)
        def shared(): return []
        shared().append(1)
        X.append(shared())
    """,
    "the order of ancestors": """
        class A: v = 1
        class B: v = 2
        class C(A, B): pass
        class D(A): pass
        class E(C, D): pass
        X = E.v
    """,
    "copies keep what is shared, and share nothing": """
        class P(typing.NamedTuple): items: list
        shared = [1]
        first = P([shared, shared])
        second = copy.deepcopy(first)
        second.items[0].append(2)
        X = first, second
    """,
    "iterators are lazy": """
        it, items, d = iter(range(5)), [1], {"a": 1, "b": 2}
        texts = map(str, items)
        items.append(2)
        X = [list(zip([0], it)), list(zip(it, it)), list(texts)]
        for _, value in d.items():
            d["b"] = 7
            X.append(value)
    """,
    "a generator feeds a list": """
        SIZES = [1, 2]
        def g():
            for size in SIZES: yield size
        X = []
        for size in g(): X.append(size)
    """,
    "hooks and wrappers": """
        X = []
        class Slot:
            def __set_name__(self, owner, name): X.append(name)
        class C:
            slot = Slot()
            @functools.cached_property
            def items(self): return []
        c = C()
        c.items.append(1)
        def inner(): pass
        class Cap(enum.Flag): NONE, R, W, BOTH = 0, 1, 2, 3
        X += [c.items, functools.wraps(inner)(lambda: 0).__name__, [cap.name for cap in Cap]]
        try: raise SystemExit
        except Exception: X.append("wrong")
        except BaseException: pass
    """,
    "layout": '''
        """A docstring, with def f(): in it."""
        def f(
            a,  # a comment (
        ):
            text = """
        def not_a_function():

        """
            return [
        a, text,
            ]
        if typing.TYPE_CHECKING: X = None
        # between clauses
        else: X = f(1) + \\
        [2]
    ''',
}


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expressions(tree, expression):
    program = f"{IMPORTS}X = {expression}"
    assert evaluated(tree, program) == executed(program)


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs(tree, name):
    program = IMPORTS.replace("\n", "\n        ") + PROGRAMS[name]
    assert evaluated(tree, program) == executed(program)


def test_a_symbol_from_outside_is_its_name(tree):
    program = "import gpu.kinds as k\nfrom gpu import half\nX = {k.A, k.B} - {k.B}, half"
    assert evaluated(tree, program) == [["gpu.kinds.A"], "gpu.half"]
