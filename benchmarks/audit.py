"""A cold `audit` of FlashInfer with no rules. usage: python -m benchmarks.audit CLONE [REV]"""

import os
import sys
import tempfile

from benchmarks.timing import LOCKSTEP, conclude, cost


def main(clone: str, revision: str = "HEAD") -> None:
    with tempfile.TemporaryDirectory() as cache:
        cost([LOCKSTEP, "audit", "--root", clone, "--rev", revision], cache=cache)
    spent = os.times()
    conclude({"CPU seconds": (spent.children_user + spent.children_system, 15.0)})


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
