"""Findings made by hand, and the example library, for the tests of every format."""

import shutil
import sys
from pathlib import Path

from lockstep.core.config.model import Config, Rules
from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome, Site
from lockstep.core.snapshot.folder import Folder
from lockstep.engine.run.selection import RULE_NAMES
from lockstep.output.results import Results

PROJECT = Path(__file__).parents[2]
LOCKSTEP = [sys.executable, "-m", "lockstep"]
# unmatched-family fires only on a shipped pack, and the manual names no library.
RULES_WITH_EXAMPLES = [rule for rule in RULE_NAMES if rule != "unmatched-family"]
SM90, SM100 = (f"tilekit/kernels/matmul_{target}.py" for target in ("sm90", "sm100"))

FAMILY = '[family.k]\nmembers = ["k_sm90.py", "k_sm100.py"]\n'
KERNEL = """
def kernel(x, n):
    i = thread_index()
    y = load(x, i)
    z = scale(y, n)
    store(x, i, z)
"""

# Each would act on a terminal, in a CI log or on GitHub if it were printed as it is.
HOSTILE = (
    "\x1b[2J\x1b]0;title\x07\x9b31m",
    "a\u202eb\u2066c\u2028d\x85e",
    "::error file=x::forged",
    "  ::stop-commands::token",
    "x\n::error::forged\r::warning::forged",
    "a ##[error]forged ##vso[task.complete]",
    "``` @someone #12 GH-12 owner/repo#3 <img src=x> [link](target) ![i](target)",
    "` @someone `` <b> ```` | #12 \\| \\`<i>` a`b`c`@someone",
    "</code></pre><!-- www.example.invalid https://example.invalid :tada: $x$ &lt; ~~x~~ *x*",
    "# @someone",
    "\udcff",
)


def finding(**fields):
    usual = {
        "rule": "unported-feature",
        "severity": "error",
        "message": "it is missing",
        "sites": (Site("a.py", 1),),
        "subject": "subject",
        "next_step": "port it",
    }
    return Finding(**usual | fields)


def hostile_finding(tree, text):
    tree.write({"a.py": f"{text}\n{text}\n{text}\n".encode(errors="surrogateescape")})
    hunk = Site("a.py", 1, text, text, end_line=2)
    return finding(
        message=text,
        sites=(Site("a.py", 2, text, text, origin=hunk), Site(text, 1, text, text)),
        related=(Site(text, 7, text, text),),
        gate=Site("a.py", 3, text, text),
        details=(text,),
        **dict.fromkeys(("next_step", "impact", "feature", "target", "row"), text),
    )


def results(tree, *findings, problems=(), cells=(), **fields):
    facts = Facts(Folder(tree.root, "the tree"), Config(Rules(), "rules"))
    return Results(Outcome(findings, {"member": 2}, problems, cells), facts, **fields)


def siblings(tree, rules="", folder=""):
    files = {"lockstep.toml": FAMILY + rules, "k_sm90.py": KERNEL, "k_sm100.py": KERNEL}
    return tree.write({folder + path: text for path, text in files.items()})


def example(tree, folder=""):
    shutil.copytree(PROJECT / "examples", tree.root / folder, dirs_exist_ok=True)
    return tree
