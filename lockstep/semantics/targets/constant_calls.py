"""The parts of a constant expression that take more than arithmetic: calls and templates."""

import re
from typing import TYPE_CHECKING

from lockstep.semantics.targets.chunks import NAME
from lockstep.semantics.targets.constexpr import ConstexprRun
from lockstep.semantics.targets.functions import CompiledFunction, FunctionIndex
from lockstep.semantics.targets.signatures import list_items
from lockstep.semantics.targets.translation import Translation
from lockstep.source.brackets import closer

if TYPE_CHECKING:  # A circle by nature: a constant holds calls, whose arguments are constants.
    from lockstep.semantics.targets.constants import Bindings, Constants

TEMPLATE = re.compile(r"\btemplate\s*+<([^<>]*+)>")

_UNKNOWN = " sizeof() "
_APPLIED = re.compile(r"(?<![\w.:])((?:\w++\s*+::\s*+)*+)([A-Za-z_]\w*+)\s*+(?=[(<])")
_OPENING = re.compile(r"\s*+\(")
_MEMBER = re.compile(r"\s*+::\s*+(\w++)(?!\s*+[(<:])")
_OF_AN_ALIAS = re.compile(r"(?<![\w.:>])([A-Z]\w*+)\s*+::")
_SAME_ENDING = re.compile(r"\s*+::\s*+value\b|")
_NOT_AN_INTEGER = re.compile(r"\b(?:float|double|half)\b")
_EXTREMES = {"max": max, "min": min}


class ConstantCalls:
    def __init__(self, translation: Translation, functions: FunctionIndex) -> None:
        self._translation, self._text = translation, translation.masked_text
        self._functions = functions
        self._results: dict[tuple[object, ...], int | None] = {}
        self._classes: dict[str, tuple[str, int] | None] = {}

    def worked_out(self, expression: str, at: int, constants: "Constants", depth: int) -> str:
        """The expression, with a number in place of each call or member that has a known value."""
        if "::" in expression:
            expression = _OF_AN_ALIAS.sub(
                lambda alias: f"{constants.without_aliases(alias[1], at).strip()}::", expression
            )
        parts, position = [], 0
        for found in _APPLIED.finditer(expression):
            if found.start() >= position and (
                applied := self._applied(found, at, constants, depth)
            ):
                value, end = applied
                parts += [
                    expression[position : found.start()],
                    _UNKNOWN if value is None else f"({value})",
                ]
                position = end
        return "".join(parts) + expression[position:]

    def instance(
        self, name: str, explicit: str, at: int, constants: "Constants", depth: int
    ) -> "tuple[Constants, int] | None":
        """The constants inside `name<explicit>`, and where its members start."""
        if name not in self._classes:
            self._functions.memo.looked_up.add(name)
            self._classes[name] = self._class_template(name)
        if not (found := self._classes[name]):
            return None
        header, opener = found
        given = constants.bindings(header, explicit, at, opener + 1, depth)
        return constants.inside(opener, NAME.findall(header), given), opener

    def _applied(
        self, found: re.Match[str], at: int, constants: "Constants", depth: int
    ) -> tuple[int | None, int] | None:
        """Its value and its end. None if it is neither a call nor a template."""
        expression, name, end, explicit = found.string, found[2], found.end(), ""
        self._functions.memo.looked_up.add(name)
        functions = [f for f in self._functions.named.get(name, ()) if "constexpr" in f.specifiers]
        if expression[end] == "<":
            if not (last := closer(expression, end)):
                return None
            explicit, end = expression[end + 1 : last], last + 1
            if name in ("is_same", "is_same_v") and (ending := _SAME_ENDING.match(expression, end)):
                return _are_same(
                    [constants.type_of(t, at) for t in list_items(explicit)]
                ), ending.end()
            if member := _MEMBER.match(expression, end):
                inside = self.instance(name, explicit, at, constants, depth)
                last = self._translation.closer(inside[1]) if inside else 0
                return inside and inside[0].member(member[1], inside[1], last, depth), member.end()
        opening = _OPENING.match(expression, end) if functions or name in _EXTREMES else None
        if not opening or not (last := closer(expression, opening.end() - 1)):
            return None
        written = expression[opening.end() : last]
        items = list_items(written, "([{") if written.strip() else ()
        values = [v for item in items for v in [constants.value(item, at, depth + 1)]]
        known = [value for value in values if value is not None]
        if len(known) < len(values):
            return None, last + 1
        if name in _EXTREMES and (not functions or "std" in found[1]):
            return _EXTREMES[name](known) if known[1:] else None, last + 1
        scope = (NAME.findall(found[1]) or [""])[-1]
        fitting = [
            f for f in functions if (scope in f.scope_names if scope else self._is_near(f, at))
        ]
        fitting = [f for f in fitting if len(self._parameters(f)) == len(known)]
        others = (f for f in self._functions.named.get(name, ()) if f not in functions)
        if len(fitting) != 1 or any(self._may_take(f, len(known)) for f in others):
            return None, last + 1
        return self._call(fitting[0], explicit, known, at, constants, depth), last + 1

    def _is_near(self, function: CompiledFunction, at: int) -> bool:
        """A member is meant by its bare name only inside its class."""
        start, end = self._translation.block_around(function.name_at) if function.owner else (0, at)
        return start <= at <= end

    def _may_take(self, function: CompiledFunction, arguments: int) -> bool:
        written = self._text[slice(*function.parameters)]
        return "=" in written or "..." in written or len(self._parameters(function)) == arguments

    def _parameters(self, function: CompiledFunction) -> list[str]:
        written = self._text[slice(*function.parameters)].strip()
        items = list_items(written) if written not in ("", "void") else ()
        return [(NAME.findall(item.partition("=")[0]) or [""])[-1] for item in items]

    def _call(
        self,
        function: CompiledFunction,
        explicit: str,
        arguments: list[int],
        at: int,
        constants: "Constants",
        depth: int,
    ) -> int | None:
        header = TEMPLATE.search(function.specifiers)
        returned = function.specifiers[header.end() if header else 0 :]
        head = returned + self._text[slice(*function.parameters)]
        if _NOT_AN_INTEGER.search(head) or self._translation.undecided(
            function.name_at, function.body[1]
        ):
            return None
        opener = function.body[0]
        given: Bindings = (
            constants.bindings(header[1], explicit, at, opener + 1, depth) if header else {}
        )
        names = self._parameters(function)
        given |= dict(zip(names, arguments, strict=True))
        key = (opener, constants.context, *given.items())
        if key not in self._results:
            inside = constants.inside(
                opener, (*NAME.findall(header[1] if header else ""), *names), given
            )
            run = ConstexprRun(
                self._translation, given, lambda e, at: inside.value(e, at, depth + 1)
            )
            self._results[key] = None  # A call of itself with the same arguments never ends.
            result = run.result(opener)
            is_truth = result is not None and "bool" in returned.split()
            self._results[key] = int(bool(result)) if is_truth else result
        return self._results[key]

    def _class_template(self, name: str) -> tuple[str, int] | None:
        """Its parameters and its opening brace, unless it has specializations or namesakes."""
        self._translation.spend(len(self._text) // 2000 + 100)
        heads = re.compile(rf"{name}(?<=\s{name})\s*+(?:[{{<]|:(?!:))").finditer(self._text)
        before = ((head, self._text[max(0, head.start() - 400) : head.start()]) for head in heads)
        found = [
            (head, text) for head, text in before if text.split()[-1:] in (["struct"], ["class"])
        ]
        if len(found) != 1 or found[0][0][0].endswith("<"):
            return None
        head, text = found[0]
        header = TEMPLATE.search(text, max(map(text.rfind, ";{}")) + 1)
        opener = self._text.find("{", head.start())
        return (header[1], opener) if header and opener > 0 else None


def _are_same(types: list[str | None]) -> int | None:
    """`long` and `long long` have one name here, so they cannot be told apart."""
    if len(types) != 2 or None in types or all("int64_t" in str(one) for one in types):
        return None
    return int(types[0] == types[1])
