"""What the host rules add to a check of Atlas. usage: python -m benchmarks.host CLONE [REV]"""

import sys
import tempfile
from pathlib import Path

from benchmarks.timing import cold, conclude, warm
from lockstep.core.config.load import PACKS

REVISION = "041c9c1f9559796b4d1a8832224f27a6c118dea6"
TARGETS = """
[target.strix]
arch = "gfx1151"
compiler = "scale"

[target.strix-hip]
arch = "gfx1151"
"""


def main(clone: str, revision: str = REVISION) -> None:
    """The targets have no sources, so the difference is the reading of host code alone."""
    with tempfile.TemporaryDirectory() as folder:
        without, with_host = Path(folder, "without.toml"), Path(folder, "with.toml")
        without.write_text(TARGETS)
        with_host.write_text(f'extends = ["{PACKS / "atlas" / "host.toml"}"]\n{TARGETS}')
        check = ("check", "--root", clone, "--rev", revision, "--config")
        added = [
            measure(*check, with_host).seconds - measure(*check, without).seconds
            for measure in (cold, warm)
        ]
    conclude({"seconds added, cold": (added[0], 1.0), "seconds added, warm": (added[1], 0.1)})


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
