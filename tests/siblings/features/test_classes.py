"""Where a feature stands in kernels that are classes."""

import pytest

from tests.siblings.discover.kernels import body
from tests.siblings.features.support import CALLS, THREADED, UNTHREADED, pair
from tests.siblings.gaps.library import status

SOURCE = """
class Sm90:
    def __init__(self, tile, softcap=False):
        self.tile = tile
        self.softcap = softcap

    def run(self, scores):
        scores = load(scores)
        if self.softcap:
            scores = tanh(scores)
        store(scores)
"""
REFUSING = SOURCE.replace("Sm90", "Base").replace(
    "if self.softcap:\n            scores = tanh(scores)", "assert not self.softcap"
)
SUBCLASS = """
from {module} import {base}

class Sm100({base}):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.stages = 2
"""
PLAIN_RUN = """
    def run(self, scores):
        scores = load(scores)
        store(scores)
"""
OF_SIBLING = SUBCLASS.format(module="attn_sm90", base="Sm90")
OF_BASE = SUBCLASS.format(module="base", base="Base")
SM100 = SOURCE.replace("Sm90", "Sm100")
PINNED = SM100.replace(", softcap=False", "").replace("= softcap", "= False")
UNUSED = "class Sm100:\n    def __init__(self, tile, softcap=False):\n        self.tile = tile\n"


def state(tree):
    [row] = [row for row in status(tree)["matrix"] if row["kind"] == "feature"]
    return {cell["target"]: cell["state"] for cell in row["cells"]}["sm100"]


@pytest.mark.parametrize(
    ("sm100", "base", "expected", "is_reported"),
    [
        (OF_SIBLING, "", "implemented", False),
        (OF_SIBLING + PLAIN_RUN, "", "absent", True),
        (OF_BASE, SOURCE.replace("Sm90", "Base"), "implemented", False),
        (OF_BASE, REFUSING, "refused", True),
        (OF_BASE, "class Base:\n    def __init__(self, tile):\n        pass\n", "absent", True),
        (PINNED, "", "absent", True),
        (PINNED + "\n    def cap(self):\n        self.softcap = True\n", "", "implemented", False),
        (UNUSED + PLAIN_RUN, "", "absent", True),
    ],
    ids=["sibling", "overridden", "base", "refusing", "lacking", "off", "switchable", "unused"],
)
def test_the_state(tree, sm100, base, expected, is_reported):
    pair(tree, SOURCE, sm100).write({"base.py": base})
    assert (state(tree), bool(tree.loud())) == (expected, is_reported)


def test_a_feature_that_is_switched_off_is_not_ported_over(tree):
    result = pair(tree, SOURCE, PINNED).run("port", "--feature", "cap")
    assert (result.code, result.out) == (1, "") and "switches the feature off" in result.err


@pytest.mark.parametrize(("own", "expected"), [(90, "implemented"), (10, "partial")])
def test_two_designs_may_have_it_in_different_functions(tree, own, expected):
    def design(seed, where):
        steps = "".join(f"    {step}\n" for step in body("attn", own, 120, seed))
        capped = "    if p.softcap:\n        s = tanh(s)\n"
        inner = (
            f"def {name}(s, p):\n    s = load(s)\n{capped * (name in where)}    store(s)\n"
            for name in "fg"
        )
        return f"def main():\n{steps}\n" + "\n".join(inner)

    assert state(pair(tree, design("a", "fg"), design("b", "g"))) == expected


def test_calls_alone_port_from_a_sibling_that_calls_another_helper(tree):
    pair(tree, THREADED, UNTHREADED, feature=CALLS.replace("decode_*", "decode_plain"))
    assert tree.run("port", "--feature", "cap", "--write").code == 0
    assert tree.read("attn_sm100.py") == THREADED.lstrip().replace("split", "plain")
