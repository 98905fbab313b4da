"""What clang accepts for each AMD chip: builtins, instructions, and the words in their operands.

The names come from the tables in clang's own binaries, so that none is forgotten.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from scripts.hardware import builtin_calls
from scripts.hardware.compilers import amd_chips, ask, compile_hip
from scripts.hardware.ptx import Support

_BUILTIN = re.compile(rb"__builtin_amdgcn_\w+")
_MNEMONIC = re.compile(
    rb"(?:v|s|ds|global|buffer|tbuffer|flat|scratch|image|tensor|cluster|lds)_\w+"
)
_HARDWARE_REGISTER = re.compile(rb"HW_REG_[A-Z0-9_]+")
_NO_SUCH_INSTRUCTION = re.compile("not supported on this GPU|invalid instruction|sdwa variant")

_CACHING = [
    "glc",
    "slc",
    "dlc",
    "scc",
    "sc0",
    "sc1",
    "nt",
    "nv",
    "scope:SCOPE_SYS",
    "th:TH_DEFAULT",
]
_LANES = [
    *("quad_perm:[0,1,2,3]", "row_shl:1", "row_shr:1", "row_ror:1", "row_mirror"),
    *("row_half_mirror", "row_bcast:15", "row_share:1", "row_xmask:1", "row_newbcast:1"),
    *("wave_shl:1", "wave_shr:1", "wave_rol:1", "wave_ror:1", "dpp8:[0,1,2,3,4,5,6,7]"),
    *("dst_sel:BYTE_0", "src0_sel:BYTE_0"),
]
# For each class of instruction: some that a chip may have, and the modifiers to try after them.
_MODIFIED = {
    "v": (["v_mov_b32 v0, v1"], _LANES),
    "global": (
        ["global_load_dword v0, v[0:1], off", "global_store_dword v[0:1], v0, off"],
        _CACHING,
    ),
    "flat": (["flat_load_dword v0, v[0:1]", "flat_store_dword v[0:1], v0"], _CACHING),
    "scratch": (["scratch_load_dword v0, v0, off", "scratch_store_dword v0, v0, off"], _CACHING),
    "buffer": (
        [
            "buffer_load_dword v0, off, s[0:3], 0",
            "buffer_store_dword v0, off, s[0:3], 0",
            "buffer_load_dword off, s[0:3], 0",
        ],
        [*_CACHING, "lds"],
    ),
    "s": (["s_load_dword s0, s[0:1], 0"], _CACHING),
    "ds": (["ds_add_u32 v0, v1"], ["gds"]),
}


def release_of(clang: Path) -> str:
    return re.findall(r"version (\d+)", ask(clang, "--version").out)[0]


def support_of(clang: Path) -> dict[str, Support]:
    binaries = _binaries(clang)
    builtins = sorted({name.decode() for name in _BUILTIN.findall(binaries)})
    registers = sorted({name.decode() for name in _HARDWARE_REGISTER.findall(binaries)})
    mnemonics = _mnemonics(clang, binaries)
    release, support, alike = release_of(clang), defaultdict(set), defaultdict(list)
    for chip in amd_chips(clang):
        said = complaints(clang, chip, mnemonics)
        names = [n for n, text in zip(mnemonics, said, strict=True) if not _is_absent(text)]
        names += (*_builtins(clang, chip, builtins), *_operand_words(clang, chip, registers))
        alike[frozenset(names)].append(chip)
        for name in names:
            support[name].add((release, chip))
    for name, chips in _without_instructions(clang, builtins, alike).items():
        if having := {cell for cell in support[name] if cell[1] not in chips}:
            support[f"__has_builtin({name})"], support[name] = support[name], having
    return {name: frozenset(cells) for name, cells in support.items()}


def _without_instructions(
    clang: Path, builtins: list[str], alike: dict[frozenset[str], list[str]]
) -> dict[str, list[str]]:
    """By builtin, the chips that admit it and then fail. Of like chips, one is asked."""
    calls, lacking = builtin_calls.calls_of(clang, builtins), defaultdict(list)
    for names, chips in alike.items():
        asked = {kernel: name for name, kernel in calls.items() if name in names}
        for kernel, kind in builtin_calls.failures(clang, chips[0], list(asked)):
            if kind == builtin_calls.NO_INSTRUCTION:
                lacking[asked[kernel]] += chips
            else:  # It wants other arguments, or the other size of wavefront.
                del calls[asked[kernel]]
    return {name: chips for name, chips in lacking.items() if name in calls}


def complaints(clang: Path, chip: str, lines: Sequence[str]) -> list[str]:
    """The assembler's, for each line."""
    options = ("--target=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-nogpulib", "-c")
    answer = ask(clang, *options, name="k.s", source="\n".join(lines) + "\n")
    said = dict(re.findall(r"^k\.s:(\d+):\d+: error: (.*)", answer.err, re.M))
    return [said.get(str(number), "") for number in range(1, len(lines) + 1)]


def _is_absent(complaint: str) -> bool:
    """Of a mnemonic that was tried without operands."""
    return bool(_NO_SUCH_INSTRUCTION.search(complaint))


def _binaries(clang: Path) -> bytes:
    libraries = clang.resolve().parents[1] / "lib"
    shared = (*libraries.glob("libclang-cpp.so*"), *libraries.glob("libLLVM*.so*"))
    return b"".join(path.read_bytes() for path in {path.resolve() for path in (clang, *shared)})


def _mnemonics(clang: Path, binaries: bytes) -> list[str]:
    """Whatever looks like one, less what the assembler knows on no chip."""
    found = sorted({name.decode() for name in _MNEMONIC.findall(binaries) if name.islower()})
    said = complaints(clang, amd_chips(clang)[0], found)
    return [n for n, text in zip(found, said, strict=True) if "invalid instruction" not in text]


def _builtins(clang: Path, chip: str, names: list[str]) -> list[str]:
    """In either size of wavefront, since that is a flag of the build."""
    source = "".join(f"#if __has_builtin({name})\n{name}\n#endif\n" for name in names)
    answers = (
        compile_hip(clang, chip, source, "-E", "-P", *f) for f in ((), ["-mwavefrontsize64"])
    )
    return [name for answer in answers for name in answer.out.split()]


def _operand_words(clang: Path, chip: str, registers: list[str]) -> list[str]:
    """As `v row_bcast`: the class of the instruction, and the word."""
    probes = [(f"s {name}", f"s_getreg_b32 s0, hwreg({name})") for name in registers]
    for kind, (carriers, modifiers) in _MODIFIED.items():
        probes += (
            (f"{kind} {modifier.partition(':')[0]}", f"{carrier} {modifier}")
            for carrier in carriers
            for modifier in modifiers
        )
    said = complaints(clang, chip, [line for _, line in probes])
    return [word for (word, _), text in zip(probes, said, strict=True) if not text]
