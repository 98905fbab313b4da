"""Findings as GitHub Actions annotations, followed by the text format for the log."""

from lockstep.core.findings import SEVERITIES, Finding, count
from lockstep.output.anchors import Anchors
from lockstep.output.formats import text as text_format
from lockstep.output.results import Results
from lockstep.output.terminal import clip

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_MOST_PER_KIND = 10  # GitHub drops a step's further annotations without a word.
_LONGEST_PROBLEM = 1000
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(results: Results) -> str:
    anchors, lines = Anchors(results), []
    for severity in SEVERITIES if results.verbose else SEVERITIES[:2]:
        problems = results.outcome.problems if severity == "error" else ()
        findings = (f for f in results.outcome.findings if f.severity == severity)
        items: list[Finding | str] = [*problems, *findings]
        shown = items if len(items) <= _MOST_PER_KIND else items[: _MOST_PER_KIND - 1]
        lines += [_annotation(item, anchors) for item in shown]
        if rest := len(items) - len(shown):
            more = f"{count(rest, f'more {severity}')}; see the log or `lockstep report`"
            lines.append(_command(_COMMANDS[severity], more, title="lockstep"))
    return "\n".join([*lines, text_format.render(results)])


def _annotation(item: Finding | str, anchors: Anchors) -> str:
    if isinstance(item, str):
        return _command("error", clip(item, _LONGEST_PROBLEM), title="lockstep could not check")
    site = anchors.of(item)
    line = max(site.line, 1)
    return _command(
        _COMMANDS[item.severity],
        "\n".join(anchors.comment(item)),
        file=clip(anchors.path(site), None),
        line=str(line),
        endLine=str(site.end_line or line),
        title=f"lockstep {item.rule}",
    )


def _command(name: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{key}={text.translate(_IN_PROPERTY)}" for key, text in properties.items())
    return f"::{name} {listed}::{message.translate(_IN_MESSAGE)}"
