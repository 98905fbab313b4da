"""Ask the real compilers what each chip has, and write rules/hardware/. No GPU is needed.

usage: python -m scripts.hardware --clang PROGRAM CUDA_FOLDER ...

Each folder is one CUDA release, with bin/ptxas, and with bin/nvcc and its headers if it has them.
docs/hardware.md says which releases the pack was written with.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import tomli_w

from lockstep.core.config.load import PACKS
from lockstep.core.config.model import Config, Rules
from lockstep.core.config.targets import Target
from lockstep.semantics.targets.hardware import platform_of
from scripts.hardware import amd, chips, cuda, pack, ptx
from scripts.hardware.compilers import Toolkit, amd_chips
from scripts.hardware.patterns import patterns_of
from scripts.hardware.ptx import Support

FOLDER = PACKS / "hardware"


def write_ptx(toolkits: list[Toolkit]) -> dict[str, Support]:
    releases = {toolkit.release: toolkit.chips for toolkit in toolkits}
    support = ptx.support_of(toolkits)
    pack.write(FOLDER / "ptx.json", releases, patterns_of(support, pack.everywhere(releases)))
    return support


def write_cuda(toolkits: list[Toolkit]) -> dict[str, Support]:
    releases = {toolkit.release: toolkit.chips for toolkit in toolkits}
    support, undeclared = cuda.support_of(toolkits)
    overloads = defaultdict(list)
    for form in support:
        overloads[form.partition("(")[0]].append(form)
    kept = {}
    for name, forms in overloads.items():
        if len({support[form] for form in forms}) > 1:
            kept |= {form: support[form] for form in forms}
        elif support[forms[0]] != pack.everywhere(releases):
            whole = name if forms == [name] else f"{name}(...)"
            kept[whole] = support[forms[0]]
            undeclared |= {whole} if undeclared.issuperset(forms) else set()
    pack.write(FOLDER / "cuda.json", releases, kept, undeclared)
    return support


def write_amd(clang: Path) -> dict[str, Support]:
    releases = {amd.release_of(clang): amd_chips(clang)}
    support = amd.support_of(clang)
    # Every builtin stays, since `__has_builtin` is answered from them.
    kept = {
        form: cells
        for form, cells in support.items()
        if form.startswith("__") or cells != pack.everywhere(releases)
    }
    pack.write(FOLDER / "amd.json", releases, kept)
    return support


def false_alarms(support: dict[str, Support]) -> Iterator[str]:
    """What the pack, with the tables of hardware.toml, rules out though a compiler accepts it."""
    accepted = defaultdict(dict)
    for form, cells in support.items():
        for release, chip in cells:
            accepted[chip][form] = max(accepted[chip].get(form, release), release)
    for chip, forms in accepted.items():
        target = platform_of(Config(Rules(target={"it": Target(arch=chip)}), "probe"), "it")
        for form, release in forms.items():
            if cause := target._replace(toolkit=release).lacks(form):
                yield f"{cause} rules out {form} on {chip}, which release {release} accepts"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--clang", type=Path, required=True)
    parser.add_argument("cuda", type=Path, nargs="+")
    args = parser.parse_args()
    toolkits = sorted(map(Toolkit, args.cuda), key=lambda toolkit: toolkit.number)
    whole = [toolkit for toolkit in toolkits if toolkit.nvcc.exists()]
    tables = tomli_w.dumps(chips.tables_of(whole, args.clang))
    (FOLDER / "chips.toml").write_text(f"# Written by `python -m scripts.hardware`.\n\n{tables}")
    support = write_ptx(toolkits) | write_cuda(whole) | write_amd(args.clang)
    sys.exit("\n".join(false_alarms(support)) or None)


if __name__ == "__main__":
    main()
