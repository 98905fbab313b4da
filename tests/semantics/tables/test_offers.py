"""Rows joined with their kernels and features."""

import pytest

from lockstep.core.errors import LockstepError
from lockstep.engine.run.project import Request, open_project
from lockstep.semantics.tables.rows import offers
from tests.releases import cudnn_frontend
from tests.semantics.tables.programs import RULES


def found(tree, rows, table="kernels = 'file'", advertised="field = 'on'"):
    feature = f"[feature.f]\nsymbols = ['x']\n[feature.f.advertised]\ntable = 't'\n{advertised}"
    files = {"lockstep.toml": f"{RULES}{table}\n{feature}", "k/a.py": "x = 1", "k/b.py": "x = 1"}
    tree.write({**files, "table.py": f"import gpu\nFAST = 2\nROWS = {{'r': {rows}}}"})
    return [(offer.path, offer.shape, offer.offered) for offer in offers(tree.facts(), "f")]


@pytest.mark.parametrize(
    ("value", "has", "offered"),
    [
        ("True", "", True),
        ("()", "", False),
        ("gpu.HAS_IT", "", None),
        ("{1, FAST}", "has = 'FAST'", True),
        ("{1}", "has = 'FAST'", False),
        ("2", "has = 'FAST'", True),
        ("['fast']", "has = 'fast'", True),
        ("'faster'", "has = 'fast'", False),
        ("{gpu.kind.A}", "has = 'gpu.kind.A'", True),
        ("{gpu.kind.B}", "has = 'gpu.kind.A'", False),
        ("[gpu.FAST]", "has = 'FAST'", None),
        ("[1, *gpu.more()]", "has = 'FAST'", None),
        ("[2, *gpu.more()]", "has = 2", True),
    ],
)
def test_has(tree, value, has, offered):
    row = f"dict(file='k/a.py', on={value})"
    assert found(tree, row, advertised=f"field = 'on'\n{has}") == [("k/a.py", "", offered)]


@pytest.mark.parametrize(
    ("fields", "table", "paths"),
    [
        ("file=['k/a.py', 'k/b.py']", "kernels = 'file'", ["k/a.py", "k/b.py"]),
        ("arch='b'", "kernels = 'k/{arch}.py'", ["k/b.py"]),
        ("arch='c'", "kernels = 'k/{arch}.py'", [None]),
        ("arch=gpu.arch()", "kernels = 'k/{arch}.py'", [None]),
        ("", "kernels = 'k/*.py'", ["k/a.py", "k/b.py"]),
        ("file='k/' + '*a' * 30 + '.py'", "kernels = 'file'", [None]),
        ("anywhere='k/a.py'", "", ["k/a.py"]),
        ("arch='b'", "[family.k]\npattern = 'k/{target}.py'\ntargets = ['a', 'b']", ["k/b.py"]),
        ("", "", [None]),
    ],
)
def test_kernels(tree, fields, table, paths):
    assert [path for path, *_ in found(tree, f"dict(on=True, {fields})", table)] == paths


def test_kernels_past_the_bound_are_unknown(tree):
    assert found(tree, "dict(on=True, file=['k/a.py'] * 1001)")[-1][0] is None


def test_shapes_overrides_and_a_second_gate(tree):
    row = "dict(on=False, by=((1, True), (2, True), (3, True)), only={1, 3, 4})"
    python = """python = '''
def kernels(row): return {1: "k/a.py", 2: "k/a.py", 3: "k/b.py", None: "k/b.py"}
def gate(row, shape): return possibly(anything(size=shape).size != 3 and anything().other)
'''"""
    advertised = "field = 'on'\noverride = 'by'\nshapes = 'only'\nwhen = 'gate'"
    assert found(tree, row, python, advertised) == [
        ("k/a.py", "1", True),
        ("k/a.py", "2", False),
        ("k/b.py", "3", False),
        ("k/b.py", "others", False),
    ]


def test_rows_that_may_be_missing_are_an_unknown_offer(tree):
    assert found(tree, "dict(file='k/a.py', on=1), **gpu.more()")[-1] == (None, "", None)


@pytest.mark.parametrize(
    ("table", "advertised", "message"),
    [
        ("kernels = 'fiel'", "field = 'caps.on'", "did you mean `file`?"),
        ("", "field = 'on'", "did you mean `caps.on`?"),
        ("", "field = 'caps.on'\nhas = 'FASST'", "did you mean `FAST`?"),
        ("", "field = 'caps.on'\nwhen = 'gate'", "does not define `gate`"),
    ],
)
def test_mistakes(tree, table, advertised, message):
    with pytest.raises(LockstepError) as raised:
        found(tree, "dict(file='k/a.py', caps=dict(on={1}))", table, advertised)
    assert message in str(raised.value)


def packed(root, feature, row):
    facts = open_project(Request(root, "cudnn-frontend")).facts
    return {offer.shape: offer for offer in offers(facts, feature) if offer.row == row}


def test_a_packs_table_may_be_absent(tree):
    assert packed(tree.root, "lpt", "") == {}


def test_the_incidents_gate():
    (offer,) = packed(cudnn_frontend("1.28.0"), "lpt-l2", "sdpa_fwd_prefill_sm107_fp8").values()
    assert offer.path == "cudnn/sdpa/fwd/kernels/prefill_d128_fp8_sm107.py"
    assert (offer.offered, offer.site.line) == (False, 691)


def test_a_shape_overrides_its_row():
    own = packed(cudnn_frontend("1.29.0"), "lpt", "sdpa_fwd_prefill_sm107_fp8")
    assert [shape for shape in own if own[shape].offered] == ["(192, 128)", "(256, 256)"]


def test_a_contract_names_the_kernel_and_is_a_second_gate():
    root = cudnn_frontend("1.33.0")
    (offer,) = packed(root, "softmax-f16", "sdpa_fwd_sm107_d128_fp8_swap_ab").values()
    assert offer.path == "cudnn/sdpa/fwd/kernels/sm100/d128_fp8_swap_ab/kernel.py"
    assert offer.offered is False
    assert packed(root, "softmax-f16", "sdpa_fwd_sm107_d256_fp8_single_q")["(256, 256)"].offered
