"""The commands that the page offers to copy."""

import re
import shlex

from lockstep.core.findings import Finding
from lockstep.engine.run.project import Request
from lockstep.engine.waivers.unused import UNUSED

_TAKE_A_CHANGE = ("check", "port", "waive")
_TAKE_RULES = (*_TAKE_A_CHANGE, "status", "diff", "table", "targets", "attest")


def command(request: Request, *words: str) -> str:
    """With the options that make it see what the page saw."""
    return _with_options(shlex.join(["lockstep", *words]), request)


def commands_for(finding: Finding, request: Request) -> list[str]:
    """Those that its next step names, and the one that waives it."""
    named = re.findall(r"`(lockstep [a-z][^`]*)`", finding.next_step)
    found = [_with_options(each, request) for each in named]
    if finding.excuse != "waived" and finding.rule != UNUSED:
        found.append(command(request, "waive", finding.fingerprint) + ' --reason "..."')
    return found or [command(request, "explain", finding.rule)]


def _with_options(line: str, request: Request) -> str:
    verb, options = line.split()[1], list[str]()
    if request.config and verb in _TAKE_RULES:
        options += ("--config", request.config)
    if request.base and verb in _TAKE_A_CHANGE:
        options += ("--base", request.base)
    if request.staged and verb in _TAKE_A_CHANGE:
        options.append("--staged")
    return f"{line} {shlex.join(options)}".rstrip()
