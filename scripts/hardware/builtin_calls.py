"""Real calls of AMD's builtins: `__has_builtin` admits some for which a chip has no instruction."""

import re
from collections.abc import Iterator
from pathlib import Path

from scripts.hardware.compilers import compile_hip

NO_INSTRUCTION, REFUSED = "no instruction", "refused"

_HEAD = """#line 1 "head"
#define __global__ __attribute__((global))
template <class T, int N> using vec = T __attribute__((ext_vector_type(N)));
struct Any { template <class T> constexpr operator T() const { return T{}; } };
template <class F> __attribute__((device, always_inline)) inline void keep(char* m, F f) {
  if constexpr (__is_void(decltype(f()))) f();
  else { auto v = f(); __builtin_memcpy(m, &v, sizeof v); }
}
#line 1 "k.hip"
"""
_TO_THE_END = ("-S", "-O1", "-w", "-fno-crash-diagnostics")
_UNSELECTED = re.compile("Cannot select|not supported on subtarget")
_BATCH = 40
"""A missing instruction stops clang, and the rest of its batch is compiled again."""


def calls_of(clang: Path, names: list[str]) -> dict[str, str]:
    """By name, a kernel `K` whose arguments convert to whatever the builtin takes."""
    bare = [f"__global__ void K() {{ {name}(); }}" for name in names]
    said = compile_hip(clang, "gfx942", _source(bare), "-fsyntax-only").err
    counts = dict(re.findall(r"k\.hip:(\d+):\d+: error: too few .*expected (\d+)", said))
    passed = (", ".join(["Any{}"] * int(counts.get(str(n), 0))) for n in range(1, len(names) + 1))
    return {
        name: f"__global__ void K(char* m) {{ keep(m, [] {{ return {name}({arguments}); }}); }}"
        for name, arguments in zip(names, passed, strict=True)
    }


def failures(clang: Path, chip: str, kernels: list[str]) -> Iterator[tuple[str, str]]:
    """Each kernel that does not compile, and how."""
    left = [kernels[start : start + _BATCH] for start in range(0, len(kernels), _BATCH)]
    while left:
        batch = left.pop()
        answer = compile_hip(clang, chip, _source(batch), *_TO_THE_END)
        if not answer.failed:
            continue
        kind = NO_INSTRUCTION if _UNSELECTED.search(answer.err) else REFUSED
        lines = re.findall(r"k\.hip:(\d+):\d+: (?:error|note: in inst)", answer.err)
        lines += re.findall(r"_Z\d+probe_(\d+)_", answer.err)
        if named := {batch[int(line) - 1] for line in lines} or set(batch * (len(batch) == 1)):
            yield from ((kernel, kind) for kernel in named)
            left.append([kernel for kernel in batch if kernel not in named])
        else:
            left += batch[::2], batch[1::2]


def _source(kernels: list[str]) -> str:
    named = (re.sub(r"\bK\b", f"probe_{n}_", kernel) for n, kernel in enumerate(kernels, 1))
    return _HEAD + "\n".join(named) + "\n"
