"""All of Atlas at one commit, cold and warm.

usage: python -m benchmarks.atlas CLONE

CLONE is a clone of MonumentalSystems/atlas, which may be bare.
"""

import sys

from benchmarks.timing import cold, conclude, warm

COMMIT = "041c9c1f9559796b4d1a8832224f27a6c118dea6"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    check = ("check", "--root", sys.argv[1], "--rev", COMMIT, "--config", "atlas")
    conclude(
        {
            "cold, seconds": (cold(*check).seconds, 8),
            "warm, seconds": (warm(*check).seconds, 1.5),
        }
    )


if __name__ == "__main__":
    main()
