"""Whether one function may call another, going by its text alone."""

import re

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates import vocabulary
from lockstep.semantics.gates.places import uses, word_pattern
from lockstep.semantics.gates.program import Program


def may_call(
    program: Program, caller: m.HostFunction, function: m.HostFunction, aliases: list[str]
) -> bool:
    if program.is_test_code(caller):
        return False
    if aliases and uses(caller, word_pattern(aliases)):
        return True
    for node in caller.code.walk():
        if isinstance(node, m.Unread) and node.is_lost and is_called_in(node.at, function):
            return True
        if (name := m.dotted(node)) and m.last_part(name) == function.name:
            is_method = isinstance(node, m.Field) and bool(function.owner)
            found = program.functions(name, caller.at.source, caller.owner, is_method)
            if function in found or (not found and vocabulary.is_distinctive(function.name)):
                return True
    return False


def is_called_in(text: m.Span, function: m.HostFunction) -> bool:
    """In text that was not parsed."""
    before = r"(?:[;{})=&|?:,(]|\A|\belse|\bif|\breturn|->|\.)"
    return bool(re.search(rf"{before}\s*{re.escape(function.name)}\s*[(<]", text.code))
