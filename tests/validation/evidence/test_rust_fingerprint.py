import pytest

from tests.validation.evidence.project import attest, state

KERNEL, TILE, LIB = "src/kernels/gemv_sm100.rs", "src/tile.rs", "src/lib.rs"
SOURCE = """
use std::cmp::min;
use crate::tile::{self, place, Shape};
use std::cmp::max;
use crate::widen;

#[inline]
pub fn gemv(a: u32, swizzle: bool, shape: Shape) -> u32 {
    let x = match a { 0 => 1, 1 => if swizzle { 2 } else { 3 }, _ => place(a) };
    use crate::wide::{widen, Other};
    let twice = |y: u32| y * 2;
    let maybe: Option<u32> = Some(a);
    launch(include_str!("../../cuda/gemv.cu"), super::lanes::count(), tile::DEPTH);
    if swizzle { max(twice(x), shape.area()) } else { min(x, widen(a)) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn small() { assert!(true); }
}
"""
FILES = {
    "lockstep.toml": """
        [family.gemv]
        pattern = "src/kernels/gemv_{target}.rs"
        [feature.swizzle]
        symbols = ["swizzle"]
        evidence = ["sm100"]
    """,
    LIB: "pub mod kernels;\nmod tile;\nmod wide;\npub use wide::widen;\n",
    "src/wide/mod.rs": "pub(crate) const fn widen(a: u32) -> u32 { a << 3 }\n",
    "src/kernels/mod.rs": "mod lanes;\npub mod gemv_sm100;\n",
    "src/kernels/lanes.rs": "pub fn count() -> u32 { 32 }\n",
    "cuda/gemv.cu": "__global__ void gemv() { run(4); }\n",
    TILE: """
        const STRIDE: u32 = 4;
        pub static DEPTH: u32 = 5;
        pub const IDLE: u32 = 6;
        const SQUARE: Shape = Shape { rows: 1 };
        #[repr(C)]
        pub struct Shape { rows: u32 }
        impl Shape { pub fn area(&self) -> u32 { self.rows * 7 + SQUARE.rows } }
        pub fn place(a: u32) -> u32 { a * STRIDE }
        impl Unused { fn size() -> u32 { 9 } }
        pub fn idle() -> u32 { 8 }
    """,
    KERNEL: SOURCE,
    "src/kernels/gemv_sm90.rs": SOURCE,
}


def after(tree, path, old, new):
    assert attest(tree.write(FILES)).code == 0
    return state(tree.edit(path, old, new))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (
            KERNEL,
            "::min;\nuse crate::tile::{self, place,",
            "::min;\nuse crate::tile::{place, self,",
        ),
        (KERNEL, "use std::cmp::max;\nuse crate::widen;", "use crate::widen;\nuse std::cmp::max;"),
        (KERNEL, "0 => 1,", "0 => {\n1\n}"),
        (KERNEL, "_ => place(a)", "_ => {\nplace(a)\n}\n"),
        (KERNEL, "_ => place(a)", "_ => place(a),\n"),
        (KERNEL, "if swizzle { 2 } else { 3 },", "{ if swizzle { 2 } else { 3 } }"),
        (KERNEL, "| y * 2;", "| {\ny * 2\n};"),
        (KERNEL, "#[inline]", "/// A product.\n#[inline]"),
        (KERNEL, "assert!(true)", "assert!(!false)"),
        (KERNEL, "{widen, Other}", "{Other, widen}"),
        (KERNEL, "Some(a)", "Some(\na,\n)"),
        (KERNEL, "Option<u32>", "Option<\nu32,\n>"),
        (KERNEL, "#[inline]", "#[inline]\n#[allow(clippy::all)]"),
        (TILE, "const STRIDE", "#![allow(unused)]\npub use crate::wide::*;\nconst STRIDE"),
        (TILE, "{ 9 }", "{ 90 }"),
        (TILE, "= 6", "= 60"),
        (TILE, "{ 8 }", "{ 80 }"),
        (LIB, "mod tile;", "mod other;\nmod tile;\nuse other::Thing;"),
    ],
)
def test_evidence_outlives(tree, path, old, new):
    assert after(tree, path, old, new) == "passed"


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (KERNEL, "y * 2", "y * 3"),
        (KERNEL, "#[inline]", "#[cold]"),
        (KERNEL, "std::cmp::max", "fast::max"),
        (KERNEL, "use std::cmp::max", "#[cfg(unix)]\nuse std::cmp::max"),
        (TILE, "a * STRIDE", "a + STRIDE"),
        (TILE, "= 4", "= 40"),
        (TILE, "= 5", "= 50"),
        (TILE, "* 7", "* 70"),
        (TILE, "rows: 1", "rows: 2"),
        (TILE, "repr(C)", "repr(packed)"),
        ("src/wide/mod.rs", "<< 3", "<< 4"),
        ("src/kernels/lanes.rs", "{ 32 }", "{ 64 }"),
        ("cuda/gemv.cu", "4", "8"),
    ],
)
def test_evidence_expires(tree, path, old, new):
    assert after(tree, path, old, new) == "stale"
