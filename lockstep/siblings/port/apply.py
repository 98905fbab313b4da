"""Apply ports to a text. One that collides with another, or breaks the file, is left out whole."""

from collections.abc import Iterable

from lockstep.core.errors import UnreadableError
from lockstep.siblings.port.plan import Port, Replacement
from lockstep.source.languages import PYTHON
from lockstep.source.reader import parse_document


def apply_ports(text: str, ports: list[Port], path: str) -> tuple[str, list[Port]]:
    """The new text, and the ports, each with the reason if it was left out."""
    settled = _without_collisions(ports)
    if _is_sound(_apply(text, settled), path) or not _is_sound(text, path):
        return _apply(text, settled), settled
    sound: list[Port] = []
    for port in settled:
        fits = port.port_blocker or _is_sound(_apply(text, [*sound, port]), path)
        sound.append(port if fits else port._replace(port_blocker="the result would not parse"))
    return _apply(text, sound), sound


def replacements_of(ports: Iterable[Port]) -> list[Replacement]:
    """In order, and without overlaps: a new margin for a line that is rewritten anyway is moot."""
    written = [r for port in ports if not port.port_blocker for r in port.replacements]
    ordered, position = [], 0
    for replacement in sorted(written, key=lambda r: (r.start, _is_margin(r), r.end, r.order)):
        if replacement.start >= position:
            ordered.append(replacement)
            position = replacement.end
        elif not replacement.text and replacement.end > position:
            ordered.append(replacement._replace(start=position))
            position = replacement.end
        elif replacement.start == replacement.end and not _is_margin(replacement):
            ordered.append(Replacement(position, position, replacement.text))
    return ordered


def _apply(text: str, ports: list[Port]) -> str:
    parts, position = list[str](), 0
    for start, end, inserted, _ in replacements_of(ports):
        parts += (text[position:start], inserted)
        position = end
    return "".join(parts) + text[position:]


def _without_collisions(ports: list[Port]) -> list[Port]:
    """Two members may make the same edit, which is then ported once."""
    settled: list[Port] = []
    taken: list[Replacement] = []
    seen = set()
    for port in ports:
        real = [r for r in port.replacements if not _is_margin(r)]
        content = tuple((site.line, site.anchor) for site in port.sites)
        if port.port_blocker:
            settled.append(port)
        elif content not in seen:
            seen.add(content)
            if any(_collide(ours, other) for ours in real for other in taken):
                port = port._replace(port_blocker="another port rewrites the same text")
            else:
                taken += real
            settled.append(port)
    return settled


def _collide(first: Replacement, second: Replacement) -> bool:
    if not (first.text or second.text):
        return False
    return max(first.start, second.start) < min(first.end, second.end)


def _is_margin(replacement: Replacement) -> bool:
    return replacement.text.isspace() and "\n" not in replacement.text


def _is_sound(text: str, path: str) -> bool:
    try:
        document = parse_document(text, path)
    except UnreadableError:
        return False
    if document.problem or document.language is not PYTHON:
        return not document.problem
    from lockstep.source.python_tree import is_valid

    return is_valid(document)
