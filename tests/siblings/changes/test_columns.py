"""A site covers the very tokens that an edit is about."""

import pytest

KERNEL = """
__global__ void scan(float* out, int count) {
  /* é */ int row = blockIdx.x * count;  // the row
  store(out,
        row + 1);
  out[row] = total(out, count);
}
"""
RULES = '[family.scan]\nmembers = { sm90 = "scan_sm90.cu", sm100 = "scan_sm100.cu" }\n'


def covered(tree, site):
    lines = tree.read(site["path"]).split("\n")[site["line"] - 1 : site["end_line"]]
    lines[-1] = lines[-1][: site["end_column"] - 1]
    return "\n".join(lines)[site["column"] - 1 :]


@pytest.mark.parametrize(
    ("old", "new", "at_edit", "at_copy"),
    [
        ("int row", "int64_t row", "int64_t", "int"),
        ("row + 1", "row + 2", "2", "1"),
        ("  out[row]", "  __syncthreads();\n  out[row]", "__syncthreads();", "row + 1);"),
    ],
)
def test_the_edit_and_its_copy_have_columns(tree, old, new, at_edit, at_copy):
    tree.write({"scan_sm90.cu": KERNEL, "scan_sm100.cu": KERNEL, "lockstep.toml": RULES}).commit()
    (finding,) = tree.edit("scan_sm90.cu", old, new).loud()
    assert covered(tree, finding["related"][0]) == at_edit
    assert covered(tree, finding["sites"][0]) == at_copy
