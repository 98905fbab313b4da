"""Probes for clang, and which of them a chip rejects."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.hardware.suite import Suite, listed, numbered
from lockstep.semantics.targets.hardware.measured import AMD
from scripts.hardware import amd
from scripts.hardware.compilers import compile_hip

_TO_THE_END = ("-S", "-O1", "-w", "-fno-crash-diagnostics")
_HEAD = """#line 1 "head"
#define __global__ __attribute__((global))
struct Any { template <class T> constexpr operator T() const { return T{}; } };
template <class F> __attribute__((device, always_inline)) inline void keep(char* m, F f) {
  if constexpr (__is_void(decltype(f()))) f();
  else { auto v = f(); __builtin_memcpy(m, &v, sizeof v); }
}
#line 1 "k.hip"
"""


def suites(clang: Path) -> Iterator[Suite]:
    lines = listed("probes.s")
    yield Suite(
        "AMD assembly of probes.s",
        [f'__global__ void K() {{ asm volatile("{line}"); }}' for line in lines],
        lambda chip: list(map(bool, amd.complaints(clang, chip, lines))),
    )
    kernels = _calls(clang)
    yield Suite("AMD builtins, called", kernels, lambda chip: _rejected(clang, chip, kernels))


def _calls(clang: Path) -> list[str]:
    """The pack rests on `__has_builtin`. These are real calls, compiled to the end."""
    names = [name for name in AMD.groups if name.startswith("__builtin")]
    bare = [f"__global__ void K() {{ {name}(); }}" for name in names]
    said = compile_hip(clang, "gfx942", _HEAD + numbered(bare), "-fsyntax-only").err
    counts = dict(re.findall(r"k\.hip:(\d+):\d+: error: too few .*expected (\d+)", said))
    passed = (", ".join(["Any{}"] * int(counts.get(str(n), 0))) for n in range(1, len(names) + 1))
    return [
        f"__global__ void K(char* m) {{ keep(m, [] {{ return {name}({arguments}); }}); }}"
        for name, arguments in zip(names, passed, strict=True)
    ]


def _rejected(clang: Path, chip: str, kernels: list[str]) -> list[bool]:
    left, rejected = [kernels], set()
    while left:
        batch = left.pop()
        answer = compile_hip(clang, chip, _HEAD + numbered(batch), *_TO_THE_END)
        if not answer.failed:
            continue
        lines = re.findall(r"k\.hip:(\d+):\d+: (?:error|note: in inst)", answer.err)
        lines += re.findall(r"on function '@_Z\d+probe_(\d+)_", answer.err)
        named = {batch[int(line) - 1] for line in lines} or (set() if batch[1:] else set(batch))
        rejected |= named
        middle = len(batch) // 2
        left += (
            [[k for k in batch if k not in named]] if named else [batch[:middle], batch[middle:]]
        )
    return [kernel in rejected for kernel in kernels]
