"""Operations by back end, as plain values. Importing this loads no parser."""

from functools import lru_cache
from typing import TYPE_CHECKING

from lockstep.core.facts import Facts
from lockstep.semantics.gates.files import MissingError, Searched, host_files
from lockstep.semantics.gates.results import OperationSupport

if TYPE_CHECKING:
    from lockstep.semantics.gates.support.session import SupportSession

Support = tuple[OperationSupport, ...]
Matrix = dict[str, dict[str, OperationSupport]]
"""By `[dispatch.*]`, and then by operation."""


def support(facts: Facts, dispatch: str) -> Support:
    """Each operation is cached by the files that it read, so an edit to a kernel rechecks one."""
    files = host_files(facts)
    files.searches_often = True
    slices = files.cached(_slices, dispatch)
    questions = [(_slice, ("", dispatch, name)) for name in slices]
    facts.prepare(questions, label=f"Checking dispatch.{dispatch}")
    return tuple(each for name in slices for each in files.cached(_slice, dispatch, name))


def matrix(facts: Facts, only: str | None = None) -> Matrix:
    """The dispatches that serve many operations, and that this tree has."""
    found: Matrix = {}
    for dispatch in [only] if only else facts.rules.dispatch:
        try:
            operations = {each.name: each for each in support(facts, dispatch) if each.name}
        except MissingError:
            if not facts.config.pack_of(f"dispatch.{dispatch}"):
                raise
        else:
            found |= {dispatch: operations} if operations else {}
    return found


def _slices(facts: Facts, key: str, dispatch: str) -> Searched[list[str]]:
    session = _session(facts)
    return session.answer(lambda: list(session.slices(dispatch)))


def _slice(facts: Facts, key: str, dispatch: str, name: str) -> Searched[Support]:
    session = _session(facts)
    return session.answer(lambda: session.check(dispatch, name))


@lru_cache(maxsize=1)
def _session(facts: Facts) -> "SupportSession":
    from lockstep.semantics.gates.support.session import SupportSession

    return SupportSession(facts)
