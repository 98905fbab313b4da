"""What discovery found, as JSON."""

from collections.abc import Collection

from lockstep.output.formats.json import dumps
from lockstep.semantics.gates.support.suggestions import SuggestedDispatch
from lockstep.siblings.discover.model import Discovery, Siblings

VERSION = 1


def render(
    discovery: Discovery, uncovered: Collection[Siblings] | None, pairs: list[SuggestedDispatch]
) -> str:
    families = [
        {
            "name": siblings.name,
            "members": siblings.locations,
            "targets": list(siblings.members),
            "kind": siblings.kind,
            "similarity": siblings.similarity,
            "covered": None if uncovered is None else siblings not in uncovered,
        }
        for siblings in discovery.sets
    ]
    document = {
        "version": VERSION,
        "families": families,
        "dispatches": [pair._asdict() for pair in pairs],
        "compared": discovery.compared,
        "learnt_targets": discovery.learnt,
        "links": discovery.links,
        "left_out": discovery.left_out,
    }
    return dumps(document)
