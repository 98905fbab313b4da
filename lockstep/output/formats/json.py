"""The JSON form of findings."""

from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import asdict

from lockstep.core.findings import Finding, Outcome, Site
from lockstep.core.text import as_letters
from lockstep.output.results import Results
from lockstep.output.terminal import inert

VERSION = 1


def render(results: Results) -> str:
    fields = document(results.outcome)
    with suppress(UnicodeEncodeError):
        # It holds no floats, so msgspec spells it as `dumps` does, unless it needs escapes.
        if (text := msgspec.json.encode(fields)).isascii() and b"\x7f" not in text:
            return inert(msgspec.json.format(text, indent=2).decode())
    return dumps(fields)


def document(outcome: Outcome) -> dict[str, Any]:
    return {
        "version": VERSION,
        "findings": [finding_fields(finding) for finding in outcome.findings],
        "checked": outcome.checked,
        "problems": outcome.problems,
        "not_searched": outcome.not_searched,
    }


def dumps(document: object, indent: int | None = 2) -> str:
    """Plain ASCII, in which no string can act as a command in a CI log."""
    import json

    text = json.dumps(document)
    try:
        text = msgspec.json.format(text, indent=indent) if indent else text  # Much the quicker.
    except msgspec.DecodeError:
        text = json.dumps(document, indent=indent)  # A path that is not UTF-8.
    return inert(text)


def finding_fields(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": as_letters(finding.message),
        "fingerprint": finding.fingerprint,
        "feature": finding.feature,
        "target": finding.target,
        "row": finding.row,
        "sites": [site_fields(site) for site in finding.sites],
        "related": [site_fields(site) for site in finding.related],
        "gate": finding.gate and site_fields(finding.gate),
        "impact": finding.impact,
        "details": list(map(as_letters, finding.details)),
        "next": finding.next_step,
        "excuse": finding.excuse,
        "commit": finding.commit and asdict(finding.commit),
    }


def site_fields(site: Site) -> dict[str, Any]:
    return {
        "path": site.path,
        "line": site.line,
        "end_line": site.end_line or site.line,
        "column": site.column,
        "end_column": site.end_column,
        "symbol": site.symbol,
        "label": as_letters(site.label),
    }
