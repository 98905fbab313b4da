"""Findings and problems as the editor's diagnostics."""

import re

from lsprotocol import types as lsp

from lockstep.cli.editor.session import Buffers, Mark
from lockstep.core.findings import Site
from lockstep.output.results import evidence
from lockstep.output.terminal import clip

_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}
_MOST_RELATED = 20


def diagnostic(mark: Mark, buffers: Buffers) -> lsp.Diagnostic:
    finding, site = mark.finding, mark.site
    others = mark.copies or [*filter(None, (site.origin, finding.gate)), *evidence(finding)]
    label = "" if mark.copies else site.label
    lines = (finding.message, label, *finding.details, f"next: {finding.next_step}")
    return lsp.Diagnostic(
        range=buffers.location(site).range,
        message="\n".join(clip(line, None) for line in lines if line),
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source="lockstep",
        related_information=[
            lsp.DiagnosticRelatedInformation(
                buffers.location(other), clip(other.label or other.symbol or other.path, None)
            )
            for other in others[:_MOST_RELATED]
        ],
    )


def placed_problem(problem: str, buffers: Buffers) -> tuple[str, lsp.Diagnostic] | None:
    """At the file that the problem begins with, so that it goes away once it is put right."""
    named = re.match(r"([^\s:]+)(?::(\d+))?", problem)
    if not named or not buffers.tree.exists(named[1]):
        return None
    location = buffers.location(Site(named[1], int(named[2] or 1)))
    message = f"could not check: {clip(problem, None)}"
    return location.uri, lsp.Diagnostic(
        range=location.range, message=message, severity=_SEVERITIES["error"], source="lockstep"
    )
