"""The parts of a function that a constant may rule out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lockstep.semantics.targets.chunks import NAME
from lockstep.semantics.targets.functions import CompiledFunction
from lockstep.semantics.targets.translation import Translation

_IF = re.compile(r"if(?<!\wif)\s*+(constexpr\s*+)?\(")
_BY_TARGET = re.compile(r"NV_(?:IF|IF_ELSE|DISPATCH)_TARGET\s*+\(")
_STATEMENT = re.compile(r"[({;]")
_ELSE = re.compile(r"\s*+else\b")
_CONSTANT_LOOKING = re.compile(r"[\s!(]*+(?:\d|true\b|false\b|k[A-Z]|[A-Z_]{4})")
_CUTS_SHORT = re.compile(r"&&|\|\||\?|sizeof|decltype")
_EXIT = r"return\b[^;{}]{0,200}+;"  # nvcc keeps what follows a `__trap()`.
_PLAIN_EXIT = re.compile(rf"[;{{}}]\s*+{_EXIT}(?!\s*+}})")
_ENDS_IN_EXIT = re.compile(rf"[;{{}}]\s*+{_EXIT}[\s}}]*+$")
_ENDS_A_CASE = re.compile(rf"[;{{}}:]\s*+(?:break\s*+;|{_EXIT})[\s}}]*+$")
_LABEL = re.compile(r"[;{}]\s*+(?:case\b|\w++\s*+:(?!:))")
_SWITCH = re.compile(r"switch(?<!\wswitch)\s*+\(\s*+([\w:]++)\s*+\)\s*+\{")
_CASE = re.compile(r"\b(?:case\b((?:[^:;]|::){1,200}+)|default\s*+):")
_OPERATOR = re.compile(r"[?&|](?:(?<=\?)|(?<=&)&|(?<=\|)\|)")
_REVERSED_OPERAND = re.compile(r"\s*+(([\w:]++)\s*+!?)\s*+(?:[(,]|=[^=!<>]|nruter\b)")
_ENDS_AN_OPERAND = re.compile(r"::|\|\||[()\[\]{};,?:]")
_LAMBDA = re.compile(r"auto\s++(\w++)\s*+=\s*+\[")
_LOOK_BACK = 240


class Arm(NamedTuple):
    """Code that is compiled only if `condition`, written at `at`, is `wants`."""

    start: int
    end: int
    condition: str
    at: int
    wants: bool
    may_discard: bool
    """The compiler decides the condition, even where lockstep cannot."""
    is_parsed: bool = False
    """Only the optimizer drops it, so the names in it must exist all the same."""


class ArmReader:
    def __init__(self, translation: Translation, function: CompiledFunction) -> None:
        self._translation, self._text = translation, translation.masked_text
        self._body, self._parameters = function.body, function.templates

    def arms(self) -> list[Arm]:
        return [
            *self._by_target(),
            *self._ifs(),
            *self._after_exits(),
            *self._cases(),
            *self._operands(),
            *self._unused_lambdas(),
        ]

    def _by_target(self) -> Iterator[Arm]:
        for found in _BY_TARGET.finditer(self._text, *self._body):
            end = self._translation.closer(found.end() - 1)
            yield Arm(found.end(), end, "", found.start(), True, True)

    def _ifs(self) -> Iterator[Arm]:
        text, parameters = self._text, self._parameters
        for found in _IF.finditer(text, *self._body):
            if not (found[1] or parameters or _CONSTANT_LOOKING.match(text, found.end())):
                continue
            at, end = found.start(), self._translation.closer(found.end() - 1)
            condition, middle = text[found.end() : end], self._statement_end(end + 1)
            is_dependent = not parameters.isdisjoint(NAME.findall(condition))
            # What is read through a pointer is no constant, unless an operator cuts that short.
            is_variable = "->" in condition and not _CUTS_SHORT.search(condition)
            may_discard = bool(found[1]) or (is_dependent and not is_variable)
            yield Arm(end, middle, condition, at, True, may_discard)
            if otherwise := _ELSE.match(text, middle):
                last = self._statement_end(otherwise.end(), chain=True)
                yield Arm(middle, last, condition, at, False, may_discard)
            elif self._starts_a_statement(at) and self._ends(_ENDS_IN_EXIT, end + 1, middle):
                rest = self._rest_of_block(at, middle)
                is_given = may_discard and parameters.issuperset(NAME.findall(condition))
                yield Arm(middle, rest, condition, at, False, bool(found[1]) or is_given, True)

    def _after_exits(self) -> Iterator[Arm]:
        for found in _PLAIN_EXIT.finditer(self._text, *self._body):
            rest = self._rest_of_block(found.end() - 1, found.end())
            yield Arm(found.end(), rest, "0", found.end(), True, False, True)

    def _cases(self) -> Iterator[Arm]:
        for switch in _SWITCH.finditer(self._text, *self._body):
            if not self._may_be_constant(switch[1]):
                continue
            block = self._translation.block_around(switch.end())
            self._translation.spend((block[1] - block[0]) // 40)
            found = _CASE.finditer(self._text, *block)
            labels = [c for c in found if self._translation.block_around(c.start()) == block]
            named = " || ".join(f"{switch[1]} == ({c[1]})" for c in labels if c[1]) or "0"
            leading: list[str] = []
            for label, end in zip(
                labels, [*(c.start() for c in labels[1:]), block[1]], strict=False
            ):
                leading.append(f"{switch[1]} == ({label[1]})" if label[1] else f"!({named})")
                condition, is_given = " || ".join(leading), switch[1] in self._parameters
                self._translation.spend(len(condition) // 4)
                yield Arm(label.end(), end, condition, switch.start(), True, is_given, True)
                if self._ends(_ENDS_A_CASE, label.end(), end):
                    leading = []

    def _operands(self) -> Iterator[Arm]:
        """What follows a lone name and `&&`, `||` or `?`."""
        for found in _OPERATOR.finditer(self._text, *self._body):
            at = found.start()
            first = _REVERSED_OPERAND.match(self._text[max(0, at - _LOOK_BACK) : at][::-1])
            if not first or not self._may_be_constant(name := first[2][::-1]):
                continue
            end = self._operand_end(found.end(), is_and=found[0] == "&&")
            condition, is_given = first[1][::-1], name in self._parameters
            yield Arm(at, end, condition, at, found[0] != "||", is_given, True)
            if found[0] == "?" and self._text[end : end + 1] == ":":
                last = self._operand_end(end + 1, is_and=False)
                yield Arm(end, last, condition, at, False, is_given, True)

    def _unused_lambdas(self) -> Iterator[Arm]:
        for found in _LAMBDA.finditer(self._text, *self._body):
            end = self._statement_end(found.end())
            scope_end = self._translation.block_around(found.start())[1]
            use = self._text.find(found[1], end, scope_end)
            self._translation.spend(((scope_end if use < 0 else use) - end) // 1000)
            if use < 0 and self._text[end : end + _LOOK_BACK].lstrip().startswith(";"):
                yield Arm(found.end(), end, "0", found.start(), True, False, True)

    def _may_be_constant(self, name: str) -> bool:
        return name in self._parameters or bool(_CONSTANT_LOOKING.match(name.rpartition(":")[2]))

    def _starts_a_statement(self, at: int) -> bool:
        """It is not what an `else` or another `if` guards."""
        return self._text[max(0, at - _LOOK_BACK) : at].rstrip().endswith((";", "{", "}"))

    def _ends(self, last: re.Pattern[str], start: int, end: int) -> bool:
        """Whether that is the last statement, and under no condition of its own."""
        start = max(start, end - _LOOK_BACK)
        found = last.search(";" + self._text[start:end])
        if not found or not (closers := found[0][1:].count("}")):
            return bool(found)
        opener = self._translation.block_around(start + found.start())[0]
        return closers == 1 and not self._text[min(start, opener) : max(start, opener)].strip()

    def _rest_of_block(self, inside: int, start: int) -> int:
        """Where it ends, or where a jump may enter it."""
        end = self._translation.block_around(inside)[1]
        self._translation.spend((end - start) // 40)
        label = _LABEL.search(self._text, start - 1, end)
        return label.start() if label else end

    def _operand_end(self, position: int, *, is_and: bool) -> int:
        while found := _ENDS_AN_OPERAND.search(self._text, position):
            self._translation.spend(1)
            if found[0] in "([{":
                position = self._translation.closer(found.start()) + 1
            elif found[0] == "::" or (found[0] == "||" and not is_and):
                position = found.end()
            else:
                return found.start()
        return len(self._text)

    def _statement_end(self, position: int, *, chain: bool = False) -> int:
        """With `chain`, through every `else` that follows."""
        while found := _STATEMENT.search(self._text, position):
            self._translation.spend(1)
            position = (
                found.end() if found[0] == ";" else self._translation.closer(found.start()) + 1
            )
            if found[0] != "(" and not (chain and _ELSE.match(self._text, position)):
                return position
        return len(self._text)
