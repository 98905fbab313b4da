"""Apply ports to a text. One that collides with another, or breaks the file, is left out whole."""

from collections.abc import Iterable
from itertools import product

from lockstep.core.errors import UnreadableError
from lockstep.siblings.port.damage import is_valid
from lockstep.siblings.port.plan import Port, Replacement, in_order, rewritten
from lockstep.source.reader import parse_document


def apply_ports(text: str, ports: list[Port], path: str) -> tuple[str, list[Port]]:
    """The new text, and the ports, each with the reason if it was left out."""
    resolved = _in_whole_batches(_without_collisions(ports))
    if _is_sound(_apply(text, resolved), path) or not _is_sound(text, path):
        return _apply(text, resolved), resolved
    sound: list[Port] = []
    for port in resolved:
        fits = port.port_blocker or _is_sound(_apply(text, [*sound, port]), path)
        sound.append(port if fits else port._replace(port_blocker="the result would not parse"))
    sound = _in_whole_batches(sound)
    return _apply(text, sound), sound


def replacements_of(ports: Iterable[Port]) -> list[Replacement]:
    return in_order(r for port in ports if not port.port_blocker for r in port.replacements)


def _apply(text: str, ports: list[Port]) -> str:
    return rewritten(text, replacements_of(ports))


def _without_collisions(ports: list[Port]) -> list[Port]:
    """Two members may make the same edit, which is then ported once."""
    resolved: list[Port] = []
    seen = set()
    for port in ports:
        content = tuple((site.line, site.anchor) for site in port.sites)
        if port.port_blocker:
            resolved.append(port)
        elif content not in seen:
            seen.add(content)
            if any(_collide(port, other) for other in resolved if not other.port_blocker):
                port = port._replace(port_blocker="another port rewrites the same code")
            resolved.append(port)
    return resolved


def _collide(first: Port, second: Port) -> bool:
    if first.batch and first.batch == second.batch:
        return False
    if first.batch and second.batch:
        return any(ours.meets(theirs) for ours in first.footprints for theirs in second.footprints)
    real = ([r for r in port.replacements if not r.is_margin] for port in (first, second))
    return any(max(a.start, b.start) < min(a.end, b.end) for a, b in product(*real))


def _in_whole_batches(ports: list[Port]) -> list[Port]:
    why = {p.batch: p.port_blocker for p in ports if p.port_blocker and p.batch}
    return [port._replace(port_blocker=port.port_blocker or why.get(port.batch)) for port in ports]


def _is_sound(text: str, path: str) -> bool:
    try:
        return is_valid(parse_document(text, path))
    except UnreadableError:
        return False
