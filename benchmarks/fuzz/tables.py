"""Tables in Python, TOML and JSON, read as far as their offers. The first byte picks the format."""

from unittest.mock import patch

from benchmarks.fuzz.rules import InMemory
from lockstep.core.config.load import RULES_FILE, load_from_tree
from lockstep.core.facts import Facts
from lockstep.output.views import table_json, table_text
from lockstep.semantics.tables.python import machine
from lockstep.semantics.tables.rows import reading

_SUFFIXES = ("py", "py", "toml", "json")
_RULES = """
[table.t]
source = "t.%s::ROWS"
kernels = "k"
[feature.f]
symbols = ["f"]
advertised = { table = "t", field = "m", has = "f", override = "o", shapes = "s" }
"""
_OTHERS = {"a.py": b"L = [1]\ndef add(x):\n    L.append(x)\n    return x\n"}
_PROGRAMS = (
    "ROWS = [dict(name=f'r{n:02}', k={(n, 1): 'a.py'}, m={'f'}, s=None) for n in range(2) if n]",
    "from a import *\nimport u\nROWS = {'a': {'m': L}}\nif u.x: ROWS['b'] = add(u.y or ())",
    "from dataclasses import *\nimport dataclasses as d\n@d.dataclass(frozen=True)\nclass R:\n"
    "  m: int = 1\n  o: list = d.field(default_factory=list)\n  @property\n"
    "  def k(self): return 'a.py'\nROWS = R(), d.replace(R(2), o=[(1, 'f')])",
    "import enum, typing\nclass E(enum.IntFlag): f = enum.auto(); g = 4\n"
    "class P(typing.NamedTuple):\n  m: E\nROWS = [P(e)._replace(m=e | 1) for e in E]",
    "import u\nROWS = []\nfor a, *b in u.f():\n  try: ROWS += [b]; u.g(a)\n"
    "  except KeyError as e: break\n  finally: del a\nwhile len(ROWS) < 2: ROWS.append({})",
    "def g(a, /, *b, c=1, **d):\n  global x\n  yield from b\n  match a:\n"
    "    case 1 | None: yield d\nROWS = sorted(g(1, 'a', 'b'), key=lambda r: str(r)[::-1])",
    "import itertools as i, copy, functools as f\nx = {1, 2} - {2}; x.add(3)\n"
    "ROWS = [{'m': '%s{}'.format(a) % b, 's': copy.deepcopy(x), 'o': f.reduce(max, x)}\n"
    "  for a, b in i.product(zip('ab', x), map(int, '1 2'.split()))]",
    "class A:\n  def __init__(s, m): s.m = m\nclass B(A):\n  def __init__(s): super().__init__(1)\n"
    "with x as y: A.z = 1\nROWS = [B(), getattr(B, 'k', A), vars(B()), (z := 2 ** 3 << 1)]",
)
SEEDS = [
    *(b"\0" + program.encode() for program in _PROGRAMS),
    b'\2[[ROWS]]\nname = "a"\nk = ["a.py"]\nm.f = true # c\n[ROWS.o]\n"x\\ty" = """\nf"""\n',
    b"\2[ROWS]\na = { m = ['f'], s = [[1, 2]], o = [[[1, 2], []]], d = 1979-05-27, n = inf }\n",
    b'\3{"ROWS": [{"name": "\\u00e9", "k": {"1": "*.py"}, "m": ["f", 1e9], "o": null}, [1], 2]}',
]


@patch.object(machine, "MAX_STEPS", 20_000)  # Endless loops would take all the time.
def run(data: bytes) -> None:
    suffix = _SUFFIXES[sum(data[:1]) % len(_SUFFIXES)]
    tree = InMemory(_OTHERS | {RULES_FILE: (_RULES % suffix).encode(), f"t.{suffix}": data[1:]})
    if config := load_from_tree(tree):
        readings = {"t": reading(Facts(tree, config), "t")}
        table_json.render(readings, {}).encode()
        table_text.overview(readings, False).encode()
        table_text.details(readings, False).encode()
