import pytest

from tests.validation.evidence.project import COMMON, EVIDENCE, attest, state

KERNEL = """from helper import place

def gemm(a, swizzle):
    if swizzle:
        return place(a)
"""
FILES = {
    "lockstep.toml": """
        [family.gemm]
        pattern = "k/gemm_{target}.py"
        [feature.swizzle]
        symbols = ["swizzle"]
        evidence = ["sm100"]
    """,
    "k/gemm_sm100.py": KERNEL,
    "k/gemm_sm90.py": KERNEL,
}
# As the first release wrote it, which did not look in `lib/`.
RELEASED = (
    'version = 1\n458cfbdb22 = { feature = "swizzle", target = "sm100", verdict = "passed",'
    " date = 2026-12-27 11:40:41+00:00, figures = { tests = 1, passed = 1 },"
    ' reports = "6994f858dabd", code = { "k/gemm_sm100.py" = "6bb6eb18fad2" } }\n'
)


@pytest.mark.parametrize("root", ["", "src/", "python/", "lib/", "k/"])
def test_an_edit_to_an_imported_helper_expires_evidence(tree, root):
    attest(tree.write(FILES | {f"{root}helper.py": COMMON}))
    assert state(tree) == "passed"
    tree.write({f"{root}helper.py": COMMON.replace("STRIDE = 2", "STRIDE = 3")})
    assert state(tree) == "stale"


def test_evidence_from_before_lib_was_searched_still_counts(tree):
    tree.write(FILES | {"lib/helper.py": COMMON, EVIDENCE: RELEASED})
    assert state(tree) == "passed"
    tree.write({"k/gemm_sm100.py": KERNEL.replace("place(a)", "place(a + 1)")})
    assert state(tree) == "stale"
