"""Probes for nvcc and ptxas, and which of them a chip rejects."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.hardware.suite import Suite, listed
from lockstep.semantics.targets.hardware.assembly import template_of
from scripts.hardware import cuda, ptx
from scripts.hardware.compilers import Toolkit

_ASM = re.compile(r'\basm(?:\s+volatile)?\s*\(((?:[^;"]++|"(?:[^"\\]|\\.)*+")*+);')
_OPERAND = re.compile(r'"[=+&]*(\w)"\s*\(')
_SOURCES = (".h", ".hpp", ".cu", ".cuh", ".inl")


def suites(toolkit: Toolkit, folders: list[Path]) -> Iterator[Suite]:
    def assembled(name: str, lines: list[str]) -> Suite:
        def rejected(chip: str) -> list[bool]:
            return list(map(bool, ptx.complaints(toolkit, chip, lines)))

        kernels = [f'__global__ void K() {{ asm volatile("{line}"); }}' for line in lines]
        return Suite(name, kernels, rejected)

    yield assembled("PTX of probes.ptx", listed("probes.ptx"))
    if folders:
        found = sorted({line for folder in folders for line in _inline_ptx(folder)})
        tried = {_spelled(line)[0] for line in ptx.template_lines()}
        old = {line for line in found if tried.issuperset(_spelled(line))}
        yield assembled("PTX of real sources, as the pack's probes spell it", sorted(old))
        yield assembled("PTX of real sources, held out", sorted(set(found) - old))
    kernels = listed("probes.cu")

    def compiled(chip: str) -> list[bool]:
        said = cuda.verdicts(toolkit, chip, {kernel: kernel for kernel in kernels})
        return [bool(said[kernel]) for kernel in kernels]

    yield Suite("CUDA of probes.cu", kernels, compiled)


def _spelled(line: str) -> list[str]:
    """Its mnemonics."""
    return re.findall(r"(?:^|[{;])\s*(?:@!?\w+\s+)?([a-z][\w.:]*)(?=[ ;])", line)


def _inline_ptx(folder: Path) -> Iterator[str]:
    """Each `asm` that is written out, on one line, with registers for its operands."""
    for path in folder.rglob("*"):
        if path.suffix in _SOURCES and path.is_file():
            for arguments in _ASM.findall(path.read_text(errors="replace")):
                text = re.sub(r"//.*", "", template_of(arguments))
                # The text's own `p` or `r` must not be taken for one of the probes' registers.
                text = re.sub(r"(?<![\w.%:])([pbhrlqfd])\b", r"\1_", " ".join(text.split()))
                for number, kind in reversed(list(enumerate(_OPERAND.findall(arguments)))):
                    text = text.replace(f"%{number}", "16" if kind == "n" else kind)
                is_whole = text.count("{") == text.count("}") and text.endswith((";", "}"))
                if is_whole and not re.search(r'["\\]|%\d|/\*', text):
                    yield f"{{ {text.replace('%%', '%')} }}"
