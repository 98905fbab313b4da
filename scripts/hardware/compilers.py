"""Running the compilers. Their answers are kept, so a second run asks only what is new."""

import hashlib
import json
import os
import re
import subprocess
import tempfile
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

ANSWERS = Path(tempfile.gettempdir()) / "lockstep-hardware"
WRITTEN = "written.txt"
"""A file of this name counts as a program's output."""
_QUICK_CRASHES = {"LLVM_DISABLE_SYMBOLIZATION": "1"}
"""Naming the frames of a crash takes clang several seconds."""


class Answer(NamedTuple):
    failed: bool
    out: str
    err: str


def ask(program: Path, *options: str, name: str = "", source: str = "") -> Answer:
    """With `source` in a file `name`, which is the last argument."""
    key = json.dumps([str(program), program.stat().st_mtime, options, name, source])
    kept = ANSWERS / hashlib.sha256(key.encode()).hexdigest()[:32]
    if not kept.exists():
        with tempfile.TemporaryDirectory() as scratch:
            if name:
                Path(scratch, name).write_text(source)
            command = [program, *options, *[name] * bool(name)]
            done = subprocess.run(
                command,
                cwd=scratch,
                env=os.environ | _QUICK_CRASHES,
                capture_output=True,
                errors="replace",
            )
            written = Path(scratch, WRITTEN)
            out = written.read_text() if written.exists() else done.stdout
        ANSWERS.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=ANSWERS, delete=False) as whole:
            json.dump([done.returncode != 0, out, done.stderr], whole)
        Path(whole.name).replace(kept)
    return Answer(*json.loads(kept.read_text()))


def chip_order(chip: str) -> tuple[int, str]:
    """By generation: gfx90a is before gfx1010, and sm_90a before sm_100."""
    if chip.startswith("sm_"):
        return int(chip[3:].rstrip("af")), chip
    return (10_000, chip) if "generic" in chip else (int(chip[3:-2]), chip)


class Toolkit:
    """A CUDA release. One that has only ptxas gives only the facts of PTX."""

    def __init__(self, folder: Path) -> None:
        self.ptxas, self.nvcc = (folder.absolute() / "bin" / name for name in ("ptxas", "nvcc"))
        self.release = re.findall(r"release (\d+\.\d+)", ask(self.ptxas, "--version").out)[0]
        self.number = tuple(map(int, self.release.split(".")))

    @cached_property
    def chips(self) -> list[str]:
        listed = set(re.findall(r"'(sm_\d+[af]?)'", ask(self.ptxas, "--help").out))
        return sorted((chip for chip in listed if chip_order(chip)[0] >= 50), key=chip_order)

    @cached_property
    def ptx_version(self) -> str:
        refusal = ask(self.ptxas, name="k.ptx", source=".version 99.0\n.target sm_75\n").err
        return re.findall(r"current version is '([\d.]+)'", refusal)[0]


@cache
def amd_chips(clang: Path) -> list[str]:
    answer = ask(clang, "--target=amdgcn-amd-amdhsa", "-print-supported-cpus")
    return sorted(re.findall(r"\bgfx[\w-]+", answer.out + answer.err), key=chip_order)


def compile_hip(clang: Path, chip: str, source: str, *options: str) -> Answer:
    """The device pass. It needs no ROCm."""
    flags = ("-x", "hip", "-std=c++20", "-nogpulib", "-nogpuinc", "--cuda-device-only")
    flags += ("-ferror-limit=0", "-fno-caret-diagnostics", f"--offload-arch={chip}", "-o", "-")
    return ask(clang, *flags, *options, name="k.hip", source=source)
