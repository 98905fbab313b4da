"""A one-sided edit is seen whatever else the change does to the members."""

import json
import re

import pytest

from lockstep.core.snapshot.folder import Folder
from lockstep.core.snapshot.moves import find_moves
from tests.engine.git.library import places

KERNEL = """\
__global__ void scan(float* out, const float* in, int n) {
  __shared__ float tile[256];
  int tid = threadIdx.x;
  tile[tid] = in[tid];
  float acc = tile[tid ^ 1];
  if (tid < n) {
    store(out, acc);
  }
}
"""
FIXED = KERNEL.replace("  float acc", "  __syncthreads();\n  float acc")


def reformatted(text):
    return re.sub(r"([(\[,])", r"\1 ", text).replace(" {", "\n{").replace(";", " ;")


def family(pattern):
    return {"lockstep.toml": f'[family.scan]\npattern = "{pattern}"\n'}


@pytest.mark.parametrize("style", [str, reformatted])
@pytest.mark.parametrize("forwards", [False, True])
@pytest.mark.parametrize("new", ["new/scan_{target}.cu", "k/scan_{target}.cuh", "{target}/scan.h"])
def test_an_edit_is_followed_through_a_move(tree, new, forwards, style):
    old = "k/scan_{target}.cu"
    tree.write(family(old) | {old.format(target=t): KERNEL for t in ("sm90", "sm100")}).commit()
    for target, text in (("sm90", FIXED), ("sm100", KERNEL)):
        path = new.format(target=target)
        left = f'#include "../{path}"\n' if forwards else None
        tree.write(family(new) | {path: style(text), old.format(target=target): left})
    missed = [(new.format(target="sm100"), "scan")]
    assert places(tree.loud()) == missed
    audit = tree.commit().run("audit", "--format=json")
    assert places(json.loads(audit.out)["findings"]) == missed


def test_code_that_leaves_its_family_behind_a_forwarding_header_is_named(tree):
    tree.write(family("k/scan_{target}.cu") | {"k/scan_a.cu": KERNEL, "k/scan_b.cu": KERNEL})
    tree.commit()
    for name, text in (("scan_a.cu", FIXED), ("scan_b.cu", KERNEL)):
        tree.write({f"new/{name}": text, f"k/{name}": f'#include "../new/{name}"\n'})
    assert "the code of k/scan_a.cu moved to new/scan_a.cu, outside family scan" in [
        f["message"] for f in tree.loud()
    ]


@pytest.mark.parametrize("names", [("scan_row", "scan_many"), ("prefix_row", "prefix_batch")])
def test_an_edit_is_followed_through_the_rename_of_a_function(tree, names):
    def lay(first, second, text):
        rules = f'[family.scan]\nmembers = ["k.cu::{first}", "k.cu::{second}"]\n'
        code = text.replace("scan", first) + KERNEL.replace("scan", second)
        return tree.write({"lockstep.toml": rules, "k.cu": code})

    lay("scan_row", "scan_batch", KERNEL).commit()
    assert lay(*names, KERNEL).loud() == []
    assert places(lay(*names, FIXED).loud()) == [("k.cu", names[1])]


def test_another_function_in_its_place_is_no_rename(tree):
    rules = '[family.scan]\npattern = "k.cu::scan_{target}"\n'
    row = KERNEL.replace("scan", "scan_row")
    tree.write({"lockstep.toml": rules, "k.cu": row + KERNEL.replace("scan", "scan_batch")})
    other = (
        "__global__ void scan_tree(int* sums) {\n  __shared__ float tile[128];\n  climb(sums);\n}\n"
    )
    assert tree.commit().write({"k.cu": row + other}).loud() == []


@pytest.mark.parametrize(
    ("kept", "left", "moves"), [(60, 0, 1), (40, 0, 0), (99, 40, 1), (99, 60, 0)]
)
def test_a_move_keeps_half_of_the_text_and_leaves_less_than_half(tree, kept, left, moves):
    words = [f"word{number}" for number in range(100)]
    tree.write({"then/scan.cu": " ".join(words), "now/new/scan.cu": " ".join(words[:kept])})
    tree.write({"now/scan.cu": " ".join(words[:left])})
    found = find_moves(Folder(tree.root / "then"), Folder(tree.root / "now"), ["new/scan.cu"])
    assert len(found) == moves
