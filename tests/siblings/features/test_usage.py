import pytest

from tests.siblings.features.support import (
    CALLS,
    PYTHON_WITHOUT,
    SYMBOLS,
    UNTHREADED,
    pair,
    sides,
    suffix_of,
)
from tests.siblings.features.usage_cases import BEYOND_THE_CALLS, LACKING, OWN_WAYS, REFUSING


def judged(tree, cases, name, **options):
    found = pair(tree, *sides(cases[name]), suffix_of(name), **options).findings()
    return [(f["rule"], f["severity"], f["message"].partition(" sm100")[0]) for f in found]


@pytest.mark.parametrize("name", LACKING)
def test_naming_a_feature_is_not_having_it(tree, name):
    assert judged(tree, LACKING, name) == [("unported-feature", "error", "cap is missing from")]


@pytest.mark.parametrize("name", REFUSING)
def test_quiet_refusals(tree, name):
    assert judged(tree, REFUSING, name) == [("unported-feature", "warning", "cap is refused by")]


@pytest.mark.parametrize("name", OWN_WAYS)
def test_another_way_to_do_it_is_silent(tree, name):
    assert judged(tree, OWN_WAYS, name) == []


@pytest.mark.parametrize("name", BEYOND_THE_CALLS)
def test_calls_that_name_the_argument_do_not_settle_everything(tree, name):
    feature = f'{SYMBOLS}\ncalls = {{ to = "decode", pass = ["softcap"] }}'
    expected = [("unported-feature", "error", "cap is missing from")]
    assert judged(tree, BEYOND_THE_CALLS, name, feature=feature) == expected


def test_a_hunk_that_each_has_in_another_function_is_only_likely(tree):
    marked = """
         def fetch(x, p):
             load(x)
        +    clamp(x, p.softcap)
         def score(x, p):
        -    clamp(x, p.softcap)
             store(x)
    """
    assert [f["severity"] for f in pair(tree, *sides(marked)).findings()] == ["warning"] * 2


@pytest.mark.parametrize(("own_steps", "severity"), [(3, "error"), (30, "warning")])
def test_a_gap_is_less_certain_in_functions_that_have_drifted(tree, own_steps, severity):
    own = "".join(f"    step{n}(x)\n" for n in range(own_steps))
    shape = "def run(x, softcap):\n%s    clamp(x, softcap)\n    load(x)\n%s    store(x)\n"
    (finding,) = pair(tree, shape % ("", "    mask(x, softcap)\n"), shape % (own, "")).findings()
    assert finding["severity"] == severity


FUNCTIONS = f"""
[family.f]
members = ["dot.py::dot_sm90", "dot.py::dot_sm100"]
[feature.cap]
{SYMBOLS}
"""
DOTS = """
def limit(v, p):
    return min(v, p.softcap)

def dot_sm90(x, p):
    v = load(x)
    v = min(v, p.softcap)
    store(v)

def dot_sm100(x, p):
    v = load(x)
    %s
    store(v)
"""


def test_a_function_may_have_it_through_a_helper_outside_the_family(tree):
    tree.write({"lockstep.toml": FUNCTIONS, "dot.py": DOTS % "v = limit(v, p)"})
    assert tree.findings() == []
    assert tree.write({"dot.py": DOTS % "v = other(v, p)"}).loud()


@pytest.mark.parametrize(("offered", "rule"), [("true", "ungated"), ("false", "unported")])
def test_a_row_speaks_for_the_function_that_it_is_named_after(tree, offered, rule):
    table = 'advertised = { table = "t", field = "cap" }\n[table.t]\nsource = "t.toml::row"\n'
    rows = f"[row.sm90]\ncap = true\n[row.sm100]\ncap = {offered}\n"
    tree.write({"lockstep.toml": FUNCTIONS + table, "dot.py": DOTS % "", "t.toml": rows})
    assert [(f["rule"], f["row"]) for f in tree.findings()] == [(f"{rule}-feature", "sm100")]


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("softmax = 1", "SOFTCAP"),
        ("from limits import SOFTCAP", "SOFTCAP"),
        ("# Soft_cap comes later", "SOFTCAP"),
        ("soft_cap = 1", "did you mean `soft_cap`?"),
        ("sofctap = 1", "did you mean `sofctap`?"),
    ],
)
def test_a_feature_that_no_kernel_uses_is_a_warning(tree, line, ending):
    kernel = f"{line}\n{PYTHON_WITHOUT}"
    (finding,) = pair(tree, kernel, kernel).findings()
    assert finding["severity"] == "warning" and finding["message"].endswith(ending)


def test_a_release_that_is_older_than_a_packs_feature(tree):
    kernel = "def load(tile):\n    _dispatch_decode_initial(tile)\n"
    files = {f"cudnn/sdpa/fwd/kernels/prefill_d128_{t}.py": kernel for t in ("sm100", "sm107")}
    assert tree.write(files).loud("--config", "cudnn-frontend") == []
    assert pair(tree, UNTHREADED, UNTHREADED, feature=CALLS).loud()
