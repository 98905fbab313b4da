"""A set of probes, and what `lockstep check` says of them."""

import json
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import LOCKSTEP


class Suite(NamedTuple):
    name: str
    kernels: list[str]
    """Each is one line, and is called `K`."""
    rejected: Callable[[str], list[bool]]
    """The compiler's verdicts for a chip."""


def listed(name: str) -> list[str]:
    lines = (Path(__file__).parents[1] / name).read_text().splitlines()
    return [line for line in lines if not line.startswith("//")]


def numbered(kernels: list[str]) -> str:
    return "".join(
        re.sub(r"\bK\b", f"probe_{n}_", k, count=1) + "\n" for n, k in enumerate(kernels, 1)
    )


def flagged(kernels: list[str], chip: str, toolkit: str | None) -> list[bool]:
    """By an error or a warning."""
    rules = f'[target.it]\narch = "{chip}"\nsources = ["k.cu"]\n'
    with tempfile.TemporaryDirectory() as root:
        Path(root, "k.cu").write_text(numbered(kernels))
        Path(root, "lockstep.toml").write_text(rules + f'toolkit = "{toolkit}"' * bool(toolkit))
        command = [LOCKSTEP, "check", "--root", root, "--format", "json"]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr or done.stdout)
    loud = (f for f in json.loads(done.stdout)["findings"] if f["severity"] != "note")
    lines = {site["line"] for finding in loud for site in finding["sites"]}
    return [number in lines for number in range(1, len(kernels) + 1)]
