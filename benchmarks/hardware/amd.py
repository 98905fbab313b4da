"""Probes for clang, and which of them a chip rejects."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.hardware.suite import Suite, listed
from scripts.hardware import amd, builtin_calls


def suites(clang: Path) -> Iterator[Suite]:
    lines, kernels = listed("probes.s"), listed("probes.hip")
    yield Suite(
        "AMD assembly of probes.s",
        [f'__global__ void K() {{ asm volatile("{line}"); }}' for line in lines],
        lambda chip: list(map(bool, amd.complaints(clang, chip, lines))),
    )

    def rejected(chip: str) -> list[bool]:
        failed = dict(builtin_calls.failures(clang, chip, kernels))
        return [kernel in failed for kernel in kernels]

    yield Suite("AMD builtins of probes.hip", kernels, rejected)
