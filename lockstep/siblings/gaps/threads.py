"""How one kernel threads each of its names through parameters, arguments and guards.

Patterns read each statement's text: splitting a whole library into tokens would take too long.
"""

import re
from collections import defaultdict

from msgspec import Struct

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.siblings.gaps.words import key_of
from lockstep.source.families.sets import Member
from lockstep.source.families.units import Unit, read_unit
from lockstep.source.lexer import names_in
from lockstep.source.model import Statement

_CLASS = re.compile(r"(?:class|struct) (\w++)(\([^()]*+\)| : [^{};]*+)?")
_CALLED = re.compile(r"\b(\w++)(?=\(|::|<[\w\s,:]*+>\s*+\()")
_ASSIGNED = re.compile(r"(?:[\w:<>*&]++[ \t*&]++)*?(self\.)?(\w++)\s*+(?::[^=]{0,200}+)?=(?!=)")
_UNPACKED = re.compile(r"(?:(?:const )?auto[ &]*+\[|\(?)(\w++(?:,\s*+\w++)++)[\])]?\s*+=(?!=)")
_FIELD_SET = re.compile(r"(?!self\.|this->)\w++(?:\.|->)(\w++)\s*+=(?!=)")
_STORED = re.compile(
    r"(?:\w++\.|this->)?_?(\w+?)_?\s*+(?::[^=]{0,200}+)?=\s*+(?:\w++\.)*+_?\1_?\s*+;?"
)
_SWITCHED_OFF = re.compile(r"\b\w++ ?= ?(?:(?:None|False|false|nullptr)(?=[,);]|$)|[01](?=[,)]))")
_MAY_SWITCH_OFF = re.compile(r"= ?[NFfn01]")
_NAMED_FIRST = re.compile(r"[(,]\s*+(?:mut )?(\w++)\s*+(?=[:=,)])")
_TYPED_FIRST = re.compile(r"[\w>][\s*&]++(\w++)\s*+(?=[=,)>])")
_OPTIONAL = re.compile(
    r"\b(\w++)\s*+(?::\s*+[\w.\[]*?(?:Optional|bool)"
    r"|(?::[^=,]{0,200}+)?=\s*+(?:None|False|false|nullptr)\b)"
    r"|(?:\bbool|\b[oO]ptional<[^>]*+>+)[\s&]++(?:const )?(\w++)"
)
# A name that is tested for being on: alone, or against nothing, zero, one or a named constant.
# A bound, as in `row >= rows`, is no such test.
_TESTED = re.compile(
    r"(?:\b(?:if|elif|not|and|or|assert|ifn?def)\b|&&|\|\||!|(?:const_?expr|defined|bool)\s*+\("
    r"|(?<![<>])= )"
    r"[\s(]*+(?:\w++(?:\.|->|::))*+(\w++)(?:\.has_value\(\))?\s*+"
    r"(?:is (?:not )?None|[!=]= *+(?:nullptr|[01]\b|[\w:.]*[A-Z]\w*+)|> *+[01](?:\.0?f?)?)?"
    r"[\s)]*+(?=:(?!:)|\b(?:and|or|else)\b|&&|\|\||\?|\{|$)"
)
_NOT = re.compile(r"(?:\bnot |!)[\w.:>(-]{0,80}$")
_CHOOSES = re.compile(r"\sif\s|\?")
_ONLY_CHECKS = re.compile(
    r"(?:assert|raise|throw|del)\b|\(void\)|[\w:]*?(?:assert|print|CHECK|ASSERT|ERROR|UNUSED)\w*+!?\("
)
_STOPS = re.compile(r"raise\b|throw\b|\w*?(?:ERROR|ABORT|THROW)|return (?:[Tt]rue|[Ff]alse)\b")
_PINNED = re.compile(r"self\.(\w++) = False\b")
_WORD = re.compile(r"\w++")
_DEFINED = re.compile(r"#\s*+define (\w++)")


class Thread(Struct, array_like=True):
    """One name in one kernel. Numbers are positions of statements."""

    work: list[int] = []
    """The statements that do something with it: no signature, plain copy, check or message."""
    guards: list[tuple[int, int]] = []
    """Each test of it, and the last statement that runs only if it is on."""
    takers: list[str] = []
    """The functions that have it as a parameter."""
    defined_at: int | None = None
    is_local: bool = False
    """Whether a function works it out."""
    assignments: int = 0
    """How often the kernel gives it a value that is more than a plain copy."""
    is_called: bool = False
    is_optional: bool = False
    is_checked: bool = False


class Threads(Struct, array_like=True):
    names: dict[str, Thread] = {}
    lines: dict[int, int] = {}
    functions: dict[int, str] = {}
    widths: dict[int, int] = {}
    """How many names it has. All three are by the position of a statement."""
    classes: set[str] = set()
    bases: set[str] = set()
    """The classes that its own derive from."""


def threads_of(facts: Facts, member: Member) -> Threads:
    try:
        return _Reader(read_unit(facts, member)).threads
    except UnreadableError:
        return Threads()  # Discovery leaves such a file out, and the checks name a declared one.


class _Reader:
    def __init__(self, unit: Unit) -> None:
        self._names: dict[str, Thread] = defaultdict(Thread)
        self._masked_text = unit.document.masked_text
        self.threads = Threads()
        for statement in unit.statements:
            if statement.kind not in ("import", "close"):
                self._read(statement, self._masked_text[statement.start : statement.end])
        start, end = (
            (unit.statements[0].start, unit.statements[-1].end) if unit.roots else (0, None)
        )
        code = self._masked_text[start:end]
        for name in self._names.keys() & _CALLED.findall(code):
            self._names[name].is_called = True
        for name in _PINNED.findall(code):
            thread = self._names[name]
            if not thread.takers and len(re.findall(rf"\.{name} *(?::[^=\n]*)?=(?!=)", code)) == 1:
                self._names[name] = Thread(is_checked=True)
        for name, bases in _CLASS.findall(code):
            self.threads.classes.add(name)
            self.threads.bases.update(names_in(bases))
        self.threads.names = dict(self._names)

    def _read(self, statement: Statement, text: str) -> None:
        self.threads.lines[statement.index] = statement.line
        if statement.function:
            self.threads.functions[statement.index] = statement.function.name
        if statement.is_signature or not statement.function:
            for first, second in _OPTIONAL.findall(text):
                self._names[first or second].is_optional = True
        if statement.function and statement.is_signature:
            for name in _parameters(statement, text):
                self._names[name].takers.append(statement.function.short_name)
        elif self._only_checks(statement, text):
            for name in _TESTED.findall(text.partition('"')[0].rstrip(", \n")):
                self._names[name].is_checked = True
        elif not _STORED.fullmatch(text):
            self._read_work(statement, text)

    def _read_work(self, statement: Statement, text: str) -> None:
        names, index = self._names, statement.index
        if "=" in text:
            if _MAY_SWITCH_OFF.search(text):
                text = _SWITCHED_OFF.sub("", text)
            self._read_assignment(statement, text)
        if text.startswith("#") and (defined := _DEFINED.match(text)):
            # Under `#ifndef NAME`, it is the default of an option of the build.
            branch = statement.branch
            names[defined[1]].assignments += not (branch and defined[1] in branch.names)
        used = dict.fromkeys(names_in(text))
        for name in used:
            names[name].work.append(index)
        self.threads.widths[index] = len(used)
        if statement.kind != "simple" or text.startswith("if") or _CHOOSES.search(text):
            for name in dict.fromkeys(_TESTED.findall(text)):
                is_off = statement.last > index and _is_negated(name, text)
                names[name].guards.append((index, index if is_off else statement.last))

    def _read_assignment(self, statement: Statement, text: str) -> None:
        if assigned := _ASSIGNED.match(text):
            thread = self._names[assigned[2]]
            thread.is_local |= bool(statement.function and not assigned[1])
            thread.defined_at = thread.defined_at or statement.index
            if not thread.is_local:
                thread.assignments += not _hands_on(assigned[2], statement)
        elif statement.function and (parts := _UNPACKED.match(text) or _FIELD_SET.match(text)):
            for name in names_in(parts[1]):
                self._names[name].is_local |= not _hands_on(name, statement)

    def _only_checks(self, statement: Statement, text: str) -> bool:
        if 0 < statement.last - statement.index <= 2 and text.startswith("if"):
            return bool(_STOPS.match(self._masked_text, statement.block[0].start))
        return bool(_ONLY_CHECKS.match(text))


def _hands_on(name: str, assignment: Statement) -> bool:
    """Whether the value is the same option, as in `PAGED = getattr(config, "paged", False)`."""
    return key_of(name) in map(key_of, _WORD.findall(assignment.code.partition("=")[2]))


def _is_negated(name: str, test: str) -> bool:
    """Whether the block is for when the name is off, which is the code of everything else."""
    before, _, after = test.partition(name)
    return bool(_NOT.search(before[-90:])) or after.startswith((" is None", " == nullptr", " == 0"))


def _parameters(signature: Statement, text: str) -> list[str]:
    if signature.document.language.binds_by == "type":
        return _TYPED_FIRST.findall(text)
    return _NAMED_FIRST.findall(re.sub(r"\[[^\]]*+\]", "", text))
