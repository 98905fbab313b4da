"""Findings as SARIF 2.1.0, within what GitHub's code scanning accepts."""

from typing import Any
from urllib.parse import quote

from lockstep import __version__
from lockstep.core.findings import Finding, Site, count
from lockstep.engine.rules.explanations import explanation
from lockstep.output.anchors import Anchors
from lockstep.output.formats.json import dumps
from lockstep.output.results import Results, scope
from lockstep.output.terminal import clip

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_MOST_RESULTS, _MOST_LOCATIONS, _LONGEST_TEXT = 5000, 100, 1000
# In a message, brackets make links and braces make placeholders.
_IN_MESSAGE = str.maketrans({"[": r"\[", "]": r"\]", "\\": "\\\\", "{": "{{", "}": "}}"})

_Object = dict[str, Any]


def render(results: Results) -> str:
    wanted = [f for f in results.outcome.findings if _is_alert(f, results.verbose)]
    findings, anchors = wanted[:_MOST_RESULTS], Anchors(results)
    rules = sorted({finding.rule for finding in findings})
    driver = {"name": "lockstep", "version": __version__, "rules": list(map(_rule, rules))}
    run = {
        "tool": {"driver": driver},
        "invocations": [_invocation(results, len(wanted) - len(findings))],
        "results": [_result(finding, rules.index(finding.rule), anchors) for finding in findings],
    }
    return dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _is_alert(finding: Finding, verbose: bool) -> bool:
    """Code scanning takes a missing result for fixed, and a suppressed one for open."""
    if finding.excuse == "waived":
        return False
    return verbose or finding.severity != "note" or finding.excuse == "old"


def _rule(name: str) -> _Object:
    manual = explanation(name)
    return {
        "id": name,
        "shortDescription": {"text": manual.summary},
        "fullDescription": {"text": clip(" ".join(manual.prose.split()), _LONGEST_TEXT)},
        "help": {"text": manual.prose, "markdown": manual.page},
    }


def _invocation(results: Results, dropped: int) -> _Object:
    remarks = [("error", problem) for problem in results.outcome.problems]
    if dropped:
        remarks.append(("warning", f"{count(dropped, 'more finding')} did not fit in this file."))
    remarks.append(("note", scope(results)))
    return {
        "executionSuccessful": not results.outcome.problems,
        "toolExecutionNotifications": [
            {"level": level, "message": _message(clip(text, _LONGEST_TEXT))}
            for level, text in remarks
        ],
    }


def _result(finding: Finding, rule_index: int, anchors: Anchors) -> _Object:
    anchor = anchors.of(finding)
    others = dict.fromkeys([*finding.sites, finding.gate, *finding.related])
    related = [site for site in others if site and site != anchor][: _MOST_LOCATIONS - 1]
    result = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message("\n".join(anchors.comment(finding))),
        "locations": [_location(anchor, anchors)],
        "relatedLocations": [
            {"id": number, **_location(site, anchors)} for number, site in enumerate(related, 1)
        ],
        "partialFingerprints": {"lockstep/v1": finding.fingerprint},
    }
    if finding.excuse == "old":
        result["baselineState"] = "unchanged"
    return result


def _location(site: Site, anchors: Anchors) -> _Object:
    line = max(site.line, 1)
    location: _Object = {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(anchors.path(site), errors="surrogateescape")},
            "region": {"startLine": line, "endLine": site.end_line or line},
        }
    }
    if site.label:
        location["message"] = _message(clip(site.label, _LONGEST_TEXT))
    return location


def _message(text: str) -> _Object:
    return {"text": text.translate(_IN_MESSAGE)}
