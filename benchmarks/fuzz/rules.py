"""Rules files, and a whole check of a small tree under them."""

from lockstep.core.config.load import RULES_FILE, load_from_tree
from lockstep.core.facts import Facts
from lockstep.core.snapshot.base import Snapshot
from lockstep.engine.run.analysis import check_tree

_FILES = {
    "k/sm90/a.py": b"def f(x, lpt):\n    g(x, lpt)\n",
    "k/sm100/a.py": b"def f(x):\n    g(x)\n",
    "k/a.cu": b"__global__ void k(int a) { switch (a) { case A: go(); } }\n",
    "t.py": b"ROWS = [dict(name='r', arch='sm100', modes={'lpt'})]\n",
    "h.rs": b'fn gate(m: M) { if m.kind == "x" { k(1); } }\n#[test]\nfn t() { assert!(k(1)); }\n',
}
_FAMILY = b'[family.f]\npattern = "k/{target}/{n}.py"\ntargets = ["sm90", "sm100"]\n'
SEEDS = [
    _FAMILY + b'differs = ["a*"]\n[severity]\nstale-gate = "off"\n',
    b'exclude = ["[!k]/**"]\n[family.g]\nmembers = ["k/sm90/a.py::f", "**/sm100/a.py::f"]\n',
    _FAMILY + b'[table.t]\nsource = "t.py::ROWS"\nkernels = "k/{arch}/a.py"\n[feature.l]\n'
    b'symbols = ["lpt"]\ncalls = { to = ["g"], pass = ["lpt"] }\nevidence = ["sm100"]\n'
    b'advertised = { table = "t", field = "modes", has = "lpt" }\n',
    b'[target.r]\narch = "gfx1151"\ncompiler = "scale"\nsources = ["k/*.cu"]\ndefines = ["A=1"]\n'
    b'cfg = ["r"]\ndeny = { k = "why" }\n[host]\nsources = ["*.rs"]\n',
    b'[host]\nsources = ["*.rs"]\n[proxy.p]\nfield = "kind"\nvalues = ["x"]\nprefer = "n > 0"\n'
    b'[dispatch.d]\ngate = "h.rs::gate"\narms = "k/a.cu::k"\n[parity.p]\ntests = ["h.rs::*"]\n',
]


class InMemory(Snapshot):
    def __init__(self, files: dict[str, bytes]) -> None:
        super().__init__("memory")
        self._files = files

    def candidates(self) -> list[str]:
        return list(self._files)

    def link(self, real: str) -> None:
        return None

    def is_file(self, real: str) -> bool:
        return real in self._files

    def content(self, real: str) -> bytes:
        return self._files[real]


def run(data: bytes) -> None:
    tree = InMemory(_FILES | {RULES_FILE: data})
    if config := load_from_tree(tree):
        check_tree(Facts(tree, config), None)
