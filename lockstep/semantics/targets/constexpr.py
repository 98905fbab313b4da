"""Run the body of a `constexpr` function on integers. Anything else in it makes it unknown."""

import re
from collections.abc import Callable
from contextlib import suppress

from lockstep.semantics.targets.translation import Translation

_MAX_STATEMENTS = 400
_MAX_DEPTH = 20
_CONTROL = re.compile(r"\s*+(if|while|for|switch)\b\s*+(?:constexpr\s*+)?\(")
_BLOCK = re.compile(r"\s*+\{")
_ELSE = re.compile(r"\s*+else\b")
_LABEL = re.compile(r"\s*+(?:case\b((?:::|[^:;?]){1,200}+)|default\s*+):")
_RETURN = re.compile(r"return\b(.+)", re.S)
_ASSIGNMENT = re.compile(r"(?P<type>(?:[\w:]++\s++)*)(\w++)\s*+(<<|>>|[-+*/%|&^])?=(?!=)(.+)", re.S)
_STEP = re.compile(r"(\+\+|--)?\s*+(\w++)\s*+(\+\+|--)?")
_NOT_AN_INTEGER = re.compile(r"\b(?:float|double|half|using|case)\b")


class _Finished(Exception):
    def __init__(self, value: int | None) -> None:
        self.value = value


class _Break(Exception):
    pass


class ConstexprRun:
    def __init__(
        self,
        translation: Translation,
        variables: dict[str, int | str],
        value: Callable[[str, int], int | None],
    ) -> None:
        """`value` computes an expression at an offset, and sees `variables` as they change."""
        self._translation, self._text = translation, translation.masked_text
        self._variables, self._value = variables, value
        self._budget = _MAX_STATEMENTS

    def result(self, body: int) -> int | None:
        try:
            self._statement(body, 0, runs=True)
        except _Finished as finished:
            return finished.value
        except _Break:
            pass
        return None

    def _statement(self, at: int, depth: int, *, runs: bool) -> int:
        """Gives where it ends."""
        self._translation.spend(10)
        self._budget -= 1
        if self._budget < 0 or depth > _MAX_DEPTH:
            raise _Finished(None)
        if block := _BLOCK.match(self._text, at):
            at, end = block.end(), self._translation.closer(block.end() - 1)
            while runs and self._text[at:end].strip():
                at = self._statement(at, depth + 1, runs=True)
            return end + 1
        if control := _CONTROL.match(self._text, at):
            end = self._translation.closer(control.end() - 1)
            run = {"if": self._branch, "switch": self._switch}.get(control[1], self._loop)
            return run(self._text[control.end() : end], end + 1, depth + 1, runs)
        if (end := self._text.find(";", at)) < 0 or "{" in self._text[at:end]:
            raise _Finished(None)
        if runs:
            self._simple(self._text[at:end], at)
        return end + 1

    def _branch(self, test: str, at: int, depth: int, runs: bool) -> int:
        holds = runs and self._holds(test, at)
        end = self._statement(at, depth, runs=holds)
        if otherwise := _ELSE.match(self._text, end):
            return self._statement(otherwise.end(), depth, runs=runs and not holds)
        return end

    def _switch(self, subject: str, at: int, depth: int, runs: bool) -> int:
        if not (block := _BLOCK.match(self._text, at)):
            raise _Finished(None)
        end = self._translation.closer(block.end() - 1)
        if runs and (at := self._entry(self._known(subject, at), block.end(), end, depth)):
            with suppress(_Break):
                while self._text[at:end].strip():
                    label = _LABEL.match(self._text, at)
                    at = label.end() if label else self._statement(at, depth, runs=True)
        return end + 1

    def _entry(self, value: int, at: int, end: int, depth: int) -> int:
        """Where the statements of a value's `case` start. Zero if it has none."""
        default = 0
        while self._text[at:end].strip():
            if not (label := _LABEL.match(self._text, at)):
                at = self._statement(at, depth, runs=False)
            elif not label[1]:
                at = default = label.end()
            elif self._known(label[1], at := label.end()) == value:
                return at
        return default

    def _loop(self, head: str, at: int, depth: int, runs: bool) -> int:
        first, test, step = head.split(";") if head.count(";") == 2 else ("", head, "")
        self._simple(first if runs else "", at)
        while runs and self._holds(test, at):
            try:
                self._statement(at, depth, runs=True)
            except _Break:
                break
            self._simple(step, at)
        return self._statement(at, depth, runs=False)

    def _holds(self, test: str, at: int) -> bool:
        return bool(self._known(test, at))

    def _known(self, expression: str, at: int) -> int:
        if (value := self._value(expression, at)) is None:
            raise _Finished(None)
        return value

    def _simple(self, statement: str, at: int) -> None:
        statement = statement.strip()
        if statement == "break":
            raise _Break
        if returned := _RETURN.match(statement):
            raise _Finished(self._value(returned[1], at))
        if (found := _ASSIGNMENT.fullmatch(statement)) and not _NOT_AN_INTEGER.search(statement):
            _, name, operator, value = found.groups()
            self._variables[name] = self._known(
                f"{name} {operator} ({value})" if operator else value, at
            )
        elif (step := _STEP.fullmatch(statement)) and (sign := step[1] or step[3]):
            self._variables[step[2]] = self._known(f"{step[2]} {sign[0]} 1", at)
        elif statement and not statement.startswith(("static_assert", "assert")):
            raise _Finished(None)
