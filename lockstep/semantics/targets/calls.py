"""Which function a call means, as far as names, counts and template arguments tell."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lockstep.core.groups import grouped
from lockstep.semantics.targets.chunks import NAME
from lockstep.semantics.targets.constant_calls import TEMPLATE
from lockstep.semantics.targets.constants import Bindings, Constants
from lockstep.semantics.targets.functions import CompiledFunction, FunctionIndex
from lockstep.semantics.targets.signatures import list_items
from lockstep.semantics.targets.translation import Translation

_CALL = re.compile(r"\b([A-Za-z_]\w*+)\s*+(?=[(<])")
_EXPLICIT = re.compile(r"\s*+<([^<>;]{1,400}+)>")
_OPENING = re.compile(r"\s*+\(")
# Whether `a < b, c > d` is one argument or two depends on what `a` is.
_UNCOUNTABLE = re.compile(r"[<>]|\.\.\.")
_EXTERN = re.compile(r"extern\s++template\b[^;{}]*+$")
_LONGEST_QUALIFIER = 100


class CallSite(NamedTuple):
    at: int
    explicit: str
    """The template arguments."""
    candidates: list[CompiledFunction]
    """All of that name."""
    fitting: list[CompiledFunction]


class CallResolver:
    def __init__(self, translation: Translation, functions: FunctionIndex) -> None:
        self._translation, self._text = translation, translation.masked_text
        self._functions = functions
        self._made: dict[int, dict[str, list[CallSite]]] = {}

    def made_by(self, caller: CompiledFunction) -> dict[str, list[CallSite]]:
        """By the name that is called."""
        if caller.name_at not in self._made:
            self._made[caller.name_at] = grouped(self._find(caller), lambda c: c.candidates[0].name)
        return self._made[caller.name_at]

    def meant(self, call: CallSite, constants: Constants) -> CompiledFunction | None:
        """None if that depends on types."""
        if len(call.fitting) == 1:
            return call.fitting[0]
        if not call.explicit:
            return None
        self._translation.spend(20 * len(call.fitting))
        wanted = _arguments(call.explicit, call.at, constants)
        general, special = [], {}
        for function in call.fitting:
            if own := _EXPLICIT.match(self._text, function.name_at + len(function.name)):
                special[_arguments(own[1], function.name_at, constants)] = function
            elif function.templates:
                general.append(function)
        # A name that is not known may be another name for a specialization's argument.
        is_general = all(
            any(a != b and "?" not in f"{a}{b}" for a, b in zip(own, wanted, strict=False))
            for own in special
        )
        return special.get(wanted) or (general[0] if is_general and len(general) == 1 else None)

    def spelled_out(
        self, function: CompiledFunction, start: int, end: int
    ) -> Iterator[tuple[int, str]]:
        """The place and the arguments of each `function<...>`."""
        if not TEMPLATE.search(function.specifiers):
            return
        self._translation.spend((end - start) // 2000 + 100)
        for _, at in self._translation.mentions({function.name}):
            use = start <= at < end and _EXPLICIT.match(self._text, at + len(function.name))
            # `extern template` says that another source has the instance.
            if use and not _EXTERN.search(self._text, max(at - _LONGEST_QUALIFIER, 0), at):
                yield at, use[1]

    def _find(self, caller: CompiledFunction) -> Iterator[CallSite]:
        named: set[str] = set()
        for found in _CALL.finditer(self._text, *caller.body):
            if not (candidates := self._functions.named.get(found[1])):
                continue
            self._translation.spend(8 * len(candidates))
            before = self._text[max(0, found.start() - _LONGEST_QUALIFIER) : found.start()]
            fitting = _in_scope(candidates, before.rstrip())
            if any(function.owner for function in fitting):
                named = named or set(NAME.findall(self._text, caller.name_at, caller.body[1]))
                fitting = [
                    f for f in fitting if f.owner in named or f.owner in (None, caller.owner)
                ]
            explicit = _EXPLICIT.match(self._text, found.end())
            if fitting[1:]:
                fitting = self._by_count(fitting, (explicit or found).end())
            yield CallSite(found.start(), explicit[1] if explicit else "", candidates, fitting)

    def _by_count(self, overloads: list[CompiledFunction], position: int) -> list[CompiledFunction]:
        if not (opening := _OPENING.match(self._text, position)):
            return overloads
        written = self._text[opening.end() : self._translation.closer(opening.end() - 1)]
        self._translation.spend(len(written) // 4)
        written = written.replace("->", " ")
        if _UNCOUNTABLE.search(written):
            return overloads
        passed = len(list(list_items(written))) if written.strip() else 0
        return [function for function in overloads if self._takes(function, passed)]

    def _takes(self, function: CompiledFunction, passed: int) -> bool:
        written = self._text[slice(*function.parameters)].strip()
        self._translation.spend(len(written) // 8)
        declared = list(list_items(written)) if written not in ("", "void") else []
        needed = sum("=" not in parameter for parameter in declared)
        return "..." in written or needed <= passed <= len(declared)


def bindings(function: CompiledFunction, explicit: str, at: int, constants: Constants) -> Bindings:
    """What `function<explicit>`, written at `at`, gives its template's parameters."""
    header = TEMPLATE.search(function.specifiers) if explicit else None
    return constants.bindings(header[1], explicit, at, function.body[0] + 1) if header else {}


def _arguments(written: str, at: int, constants: Constants) -> tuple[int | str, ...]:
    """Numbers and built-in types. Anything else is as written, after a `?`."""
    items = [item.strip() for item in list_items(written)]
    values = (constants.value(item, at) for item in items)
    return tuple(
        (constants.type_of(item, at) or f"?{''.join(item.split())}") if value is None else value
        for item, value in zip(items, values, strict=True)
    )


def _in_scope(candidates: list[CompiledFunction], before: str) -> list[CompiledFunction]:
    """Those that can be meant after `scope::`, `object.` or `pointer->`."""
    if not before.endswith(("::", ".", "->")):
        return candidates
    qualifier = (NAME.findall(before) or [""])[-1]
    is_named = before.removesuffix("::").rstrip().endswith(qualifier)
    if before.endswith("::") and (not is_named or not qualifier or qualifier == "return"):
        return [f for f in candidates if f.owner or not (f.scopes or before[:-2].endswith(">"))]
    inside = [f for f in candidates if is_named and qualifier in f.scope_names]
    return inside or [f for f in candidates if f.owner]
