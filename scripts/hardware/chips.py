"""Each chip's macros and its limit of static shared memory."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scripts.hardware.compilers import Toolkit, amd_chips, ask, chip_order, compile_hip

_HUGE_PTX = """.visible .entry k() { .reg .b32 r, q; .shared .b8 s[2000000];
mov.u32 r, %tid.x; mov.u32 q, s; add.u32 q, q, r; st.volatile.shared.u32 [q], r; ret; }"""
_HUGE_HIP = """__attribute__((global)) void k(int i) {
__attribute__((shared)) char s[2000000];
((__attribute__((address_space(3))) volatile char*)s)[i] = 1; }"""


def tables_of(toolkits: Sequence[Toolkit], clang: Path) -> dict[str, Any]:
    """Of the toolkits that have nvcc."""
    newest = {chip: toolkit for toolkit in toolkits for chip in toolkit.chips}
    archs = {chip: _nvidia(newest[chip], chip) for chip in sorted(newest, key=chip_order)}
    archs |= {chip: _amd(clang, chip) for chip in amd_chips(clang)}
    since: dict[str, str] = {}
    for toolkit in toolkits:
        for define in _nvidia_macros(toolkit, "sm_90a"):
            since.setdefault(define.partition("=")[0], toolkit.release)
    newer = {name: release for name, release in since.items() if release != toolkits[0].release}
    return {"compiler": {"nvcc": {"defined-since": newer}}, "arch": archs}


def _nvidia(toolkit: Toolkit, chip: str) -> dict[str, Any]:
    # An `f` variant gets the limit of its `a` variant, which its PTX may be assembled for.
    head = f".version {toolkit.ptx_version} .target {chip} .address_size 64\n"
    real = re.sub("f$", "a", chip)
    refusal = ask(toolkit.ptxas, f"-arch={real}", name="k.ptx", source=head + _HUGE_PTX).err
    limit = int(re.findall(r"(0x\w+) max", refusal)[0], 16)
    return {"compiler": "nvcc", "defines": _nvidia_macros(toolkit, chip), "shared-memory": limit}


def _nvidia_macros(toolkit: Toolkit, chip: str) -> list[str]:
    plan = ask(toolkit.nvcc, f"-arch={chip}", "-cubin", "--dryrun", name="k.cu").err
    preprocessing = next(step for step in plan.splitlines() if " -E " in step)
    defines = re.findall(r' -D"?(__CUDA_ARCH_(?!LIST)\w*=?\w*)', preprocessing)
    return list(dict.fromkeys(defines))


def _amd(clang: Path, chip: str) -> dict[str, Any]:
    listing = compile_hip(clang, chip, "", "-E", "-dM").out
    defines = sorted(re.findall(r"#define (__(?:gfx|GFX)\w+)", listing), reverse=True)
    refusal = compile_hip(clang, chip, _HUGE_HIP, "-S", "-O2").err
    limit = re.findall(r"exceeds limit \((\d+)", refusal)[0]
    return {"compiler": "hip", "defines": defines, "shared-memory": int(limit)}
