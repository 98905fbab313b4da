import pytest

from lockstep.source.families.naming import target_names
from lockstep.source.families.sets import sibling_sets


@pytest.mark.parametrize(
    ("locations", "names"),
    [
        (["k/sm90/a_fast.cu", "k/sm100/a.cu"], ["sm90", "sm100"]),
        (["glu.py", "glu_rubin.py"], ["base", "rubin"]),
        (["k.cu", "k.hip"], ["cu", "hip"]),
        (["k.cu::gemv_row", "k.cu::gemv_batched"], ["row", "batched"]),
    ],
)
def test_targets_are_named_by_what_differs(locations, names):
    assert target_names(locations) == names


def test_each_value_of_the_other_placeholders_is_one_set(tree):
    files = [
        "sm90/fwd.py",
        "sm100/fwd.py",
        "sm80/fwd.py",
        "sm90/bwd.py",
        "bwd_sm100.py",
        "sm90/x.py",
    ]
    patterns = 'pattern = ["{target}/{op}.py", "{op}_{target}.py"]\ntargets = ["sm90", "sm100"]'
    tree.write(dict.fromkeys(files, "x = 1") | {"lockstep.toml": f"[family.f]\n{patterns}"})
    found = {s.name: [m.path for m in s.members] for s in sibling_sets(tree.facts())}
    assert found == {
        "f/bwd": ["sm90/bwd.py", "bwd_sm100.py"],
        "f/fwd": ["sm90/fwd.py", "sm100/fwd.py"],
    }


def test_a_member_may_lie_under_any_one_folder(tree):
    rules = '[family.f]\nmembers = ["**/k/a.py", "**/k/b.py"]'
    tree.write({"src/k/a.py": "", "src/k/b.py": "", "lockstep.toml": rules})
    assert [m.path for m in sibling_sets(tree.facts())[0].members] == ["src/k/a.py", "src/k/b.py"]
    assert "matches both" in tree.write({"build/k/a.py": ""}).run("check").err


@pytest.mark.parametrize(
    ("family", "message"),
    [
        ('members = ["a.py", "kernel.py"]', "kernel.py does not exist; did you mean `kernels.py`?"),
        ('members = ["a.py::run", "kernels.py::ran"]', "no function `ran`; did you mean `run`?"),
        ('members = ["kernels.py", "kernels2.py"]', "kernels2.py does not exist\n"),
        ('pattern = "old/{target}.py"', "matches no file"),
        ('pattern = "kern{target}.py"', "but no sibling of it"),
    ],
)
def test_a_family_that_matches_nothing_is_a_failure(tree, family, message):
    tree.write(dict.fromkeys(["a.py", "kernels.py"], "def run(): pass"))
    result = tree.write({"lockstep.toml": f"[family.f]\n{family}"}).run("check")
    assert result.code == 2
    assert message in result.out + result.err
