"""What the words of a path or of a function's name commonly mean."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile

from lockstep.source.families.naming import ARCHITECTURE

_GPUS = (
    r"cuda|nvidia|nv|hip|rocm|amd|amdgpu|metal|mps|vulkan|opencl|sycl|xpu|npu|tpu|musa|ascend"
    r"|cpu|gpu|pascal|maxwell|kepler|navi\d*|vega\d*|mi\d{2,3}[ax]?|[ahb][12]00|gb\d{2,3}"
)
_CPUS = (
    r"generic|portable"
    r"|x86|x64|i[36]86|amd64|s?sse\d*|avx\w*|amx|fma\d?|xop|f16c|sandy(?:bridge)?|ivybridge|haswell"
    r"|broadwell|skylakex?|(?:cooper|ice|cascade)lake|sapphirerapids|nehalem|zen\d?|bulldozer"
    r"|piledriver|steamroller|arm(?:\d\d|v\d\w*)?|aarch(?:32|64)|neon|s[vm]e\d?|asimd\w*|i8mm"
    r"|vfpv\d|neoverse\w*|cortex\w*|thunderx\w*|mips(?:32|64)?|msa|mmi|loongarch(?:64)?|la?sx"
    r"|riscv(?:32|64)?|rvv|zv?fh|zvl\d+b|power(?:\d+|pc)|ppc\w*|vsx|altivec|s390x?|sparc|wasm\d*"
)
_TARGET = re.compile(f"{ARCHITECTURE.pattern}|{_GPUS}|{_CPUS}")
_DTYPE = re.compile(
    r"(?:mx|nv)?(?:b?fp?|tf|b?float|u?int|[iu])(?:4|6|8|16|32|64)(?:sa?|[akv])?"
    r"|e\dm\d(?:fn)?|w\d+a\d+|half|float|double"
)
_PRECISIONS = ({"s", "d"}, {"c", "z"})

_OPPOSITES = re.compile(
    r"fwd|bwd|forward|backward|[fb]prop|[dw]grad|prefill|(?:de|en)code|load|store|read|write"
    r"|\w{0,3}(?:min|max)|sum|upper|lower|left|right|input|output|get|set|send|recv|src|include"
)

ROLES = frozenset(
    {
        *("api", "kernel", "kernels", "impl", "interface", "backend", "common", "util", "utils"),
        *("helpers", "config", "base", "main", "mod", "lib", "op", "ops", "core", "engine"),
        *("runner", "launch", "host", "types", "contract", "wrapper"),
    }
)
"""A file that is named only for its role takes its identity from its folder."""

HELPERS = frozenset({"config", "common", "util", "utils", "helpers", "types", "traits"})
"""A file that is named for these words holds a part of a kernel at most."""


@cache
def is_known_target(word: str) -> bool:
    return bool(_TARGET.fullmatch(word))


@cache
def is_dtype(word: str) -> bool:
    return bool(_DTYPE.fullmatch(word))


@cache
def has_opposite(word: str) -> bool:
    """Code on the two sides of such a word looks alike, and does different work."""
    return bool(_OPPOSITES.fullmatch(word))


def differ_in_precision(first: str, second: str) -> bool:
    """As numerical routines spell single and double precision: `saxpy` and `daxpy`."""
    if len(first) != len(second) or len(first) < 4 or first[2:] != second[2:]:
        return False
    changed = [{a, b} for a, b in zip(first[:2], second[:2], strict=True) if a != b]
    return len(changed) == 1 and changed[0] in _PRECISIONS


def shared_start(sequences: Sequence[Sequence[str]]) -> int:
    """How many letters, or words, all of them start with."""
    columns = zip(*sequences, strict=False)
    return len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
