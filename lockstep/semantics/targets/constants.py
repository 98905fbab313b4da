"""The values of constants and the sizes of types, where the text alone gives them."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from lockstep.semantics.targets.arithmetic import evaluate
from lockstep.semantics.targets.built_in_types import built_in_size
from lockstep.semantics.targets.chunks import NAME
from lockstep.semantics.targets.constant_calls import ConstantCalls
from lockstep.semantics.targets.declarations import (
    LONGEST_DECLARATION,
    NOISE,
    Declaration,
    Declarations,
    joined,
)
from lockstep.semantics.targets.functions import FunctionIndex
from lockstep.semantics.targets.signatures import canonical_type, list_items
from lockstep.semantics.targets.translation import Translation
from lockstep.source.languages import C
from lockstep.source.lexer import words

Answer = TypeVar("Answer")

Bindings = dict[str, int | str]
"""A template's parameters: the values of some, and the built-in types that others stand for."""

_MAX_DEPTH = 24
_DECLARATOR = re.compile(
    r"(?P<type>.*?)\b(?P<name>\w++)\s*+(?P<extents>(?:\[[^][]*+\]\s*+)*+)$", re.S
)
_SIZEOF = re.compile(r"\bsizeof\s*+\(([^()]*+)\)")
_CAST = re.compile(
    r"\(\s*+(?:int|unsigned|unsigned int|size_t|u?int\d+_t)\s*+\)|\bstatic_cast<[\w ]+>"
    r"|\b(?:int|unsigned|size_t|u?int(?:32|64)_t)(?=\s*+\()"
)
_VALUE = re.compile(r"\s*+(?:=(?!=)|\{)([^;,}]{1,2000}+)")
_ALIAS = re.compile(r"\s*+=([^;]{1,400}+);")
_TYPEDEF_RECORD = re.compile(r"\s*+typedef\s++(struct|union)\b")
_PLAIN_NUMBER = re.compile(r"\s*+([1-9][0-9]{0,14})\s*+")
_CAN_SHRINK = re.compile(r"[-/%?!&~^=]|<(?!<)|>")
_INSTANCE = re.compile(r"\s*+(?:\w++::)*+(\w++)\s*+<(.*)>\s*+", re.S)
_ASSIGNED = r"(?:\s*+(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--))"
_CHANGING = ("&", "++", "--")
_MEMBERS = re.compile(r"\s*+\{")


class Constants:
    def __init__(self, translation: Translation, functions: FunctionIndex) -> None:
        self._translation, self._text, self._functions = (
            translation,
            translation.masked_text,
            functions,
        )
        self._declarations = Declarations(translation, functions)
        self._calls = ConstantCalls(translation, functions)
        self._values = functions.memo.values
        self._given: Bindings = {}
        self._block: tuple[int, int, frozenset[str], Bindings] = (0, -1, frozenset(), {})
        """A function or class that is being worked out: its span, its parameters, their values."""
        self._is_lower_bound = self._reads_variables = False
        self.asked: list[str] = []
        """The template parameters that it or a copy has looked up since this was cleared."""

    @property
    def context(self) -> tuple[object, ...]:
        """All that a value depends on, besides the parameters that it looks up."""
        return self._is_lower_bound, self._reads_variables, *self._block[3].items()

    def _copy(self) -> "Constants":
        """`copy.copy` takes longer than most constants do."""
        other = object.__new__(Constants)
        other.__dict__.update(self.__dict__)
        return other

    def under(self, given: Bindings) -> "Constants":
        """With the parameters of the function template in hand bound."""
        bound = self._copy()
        bound._given = given
        return bound

    def inside(self, opener: int, parameters: Iterable[str], given: Bindings) -> "Constants":
        """Those of a called function or a class template, whose block opens at `opener`."""
        bound = self.under({})
        bound._block = opener, self._translation.closer(opener), frozenset(parameters), given
        bound._reads_variables = False
        return bound

    def value(self, expression: str, at: int, depth: int = 0) -> int | None:
        if number := _PLAIN_NUMBER.fullmatch(expression):
            return int(number[1])
        if depth > _MAX_DEPTH:
            return None
        return self.recalled((at, expression), partial(self._worked_out, expression, at, depth))

    def recalled(self, question: tuple[object, ...], work_out: Callable[[], Answer]) -> Answer:
        """Worked out once for all bindings that agree in the parameters which it looks up."""
        known: dict[tuple[str, ...], dict[object, Answer]]
        known = self._values.setdefault((*question, self.context), {})
        for names, answers in known.items():
            self._translation.spend(len(names) + 2)
            if (key := tuple(map(self._given.get, names))) in answers:
                self.asked += names
                return answers[key]  # type: ignore[no-any-return]
        earlier = len(self.asked)
        answer = work_out()
        self.asked[earlier:] = names = tuple(sorted({*self.asked[earlier:]}))
        known.setdefault(names, {})[tuple(map(self._given.get, names))] = answer
        return answer

    def _worked_out(self, expression: str, at: int, depth: int) -> int | None:
        self._translation.spend(len(expression) + 50)
        if self._is_lower_bound and _CAN_SHRINK.search(_CAST.sub(" ", _SIZEOF.sub("", expression))):
            exact = self._copy()
            exact._is_lower_bound = False
            return exact.value(expression, at, depth)
        plain = _SIZEOF.sub(lambda m: str(self._sizeof(m[1], at, depth) or "sizeof()"), expression)
        plain = self._calls.worked_out(_CAST.sub(" ", plain), at, self, depth)
        return evaluate(words(joined(plain), C), lambda name: self._constant(name, at, depth + 1))

    def at_least(self, expression: str, at: int) -> int | None:
        """As `value`, with the sizes of structs, and with variables that are set only once."""
        loose = self._copy()
        loose._is_lower_bound = loose._reads_variables = True
        return loose.value(expression, at)

    def member(self, name: str, opener: int, closer: int, depth: int) -> int | None:
        nearest = next(self._mentions(name, closer, depth), None)
        is_own = nearest and opener < nearest.start < closer
        return self._constant(name, closer, depth + 1) if is_own else None

    def bindings(self, header: str, explicit: str, at: int, body: int, depth: int = 0) -> Bindings:
        """What `<explicit>`, written at `at`, gives the parameters of `template <header>`."""
        parameters = [item.partition("=") for item in list_items(header)]
        written = list(list_items(explicit)) if explicit.strip() else []
        given: Bindings = {}
        for position, (declared, _, default) in enumerate(parameters):
            names = NAME.findall(declared) or [""]
            known, argument, place = self, written[position : position + 1], at
            if not argument:  # A default is read where it stands: the caller may reuse its names.
                known = self.inside(body - 1, NAME.findall(header), given)
                argument, place = [default], body
            value: int | str | None
            if names[0] in ("typename", "class"):
                value = known.type_of(argument[0], place)
            else:
                value = known.value(argument[0], place, depth + 1)
            if value is not None and "..." not in declared:
                given[names[-1]] = value
        return given

    def variables(self, declaration: str, at: int, depth: int = 0) -> Iterator[tuple[str, int]]:
        """The name of each variable whose size is known, and the least bytes that it takes."""
        self._translation.spend(len(declaration) + 50)
        base = None
        for part in list_items(NOISE.sub(" ", declaration)):
            found = _DECLARATOR.match(part.strip()) if len(part) < LONGEST_DECLARATION else None
            if not found:
                return
            if "(" in found["type"].partition("<")[0]:  # The parameters of a function.
                return
            base = found["type"].rstrip("* \n") if base is None else base
            size = 8 if "*" in found["type"].rpartition(">")[2] else self._size(base, at, depth)
            for extent in re.findall(r"\[([^]]*)\]", found["extents"]):
                size *= max(self.value(extent, at, depth) or 0, 0)
            if size:
                yield found["name"], min(size, 2**62)

    def _constant(self, name: str, at: int, depth: int) -> int | None:
        if self._is_parameter(name, at):
            return bound if isinstance(bound := self._bound(name, at), int) else None
        for start, end, head, until, _ in self._mentions(name, at, depth):
            given = _VALUE.match(self._text, end)
            if given and (
                re.search(r"\b(?:const|constexpr|enum)\b", head)
                or self._is_set_once(name, head, end, until)
            ):
                written = self._initializer(given)
                is_sure = not self._translation.undecided(start, given.start(1) + len(written))
                is_whole = not re.search(r"\b(?:float|double)\b", head)
                return self.value(written, start, depth) if is_sure and is_whole else None
            if NAME.fullmatch((head.split() or [""])[-1]) and "return" not in head:
                return None  # A variable of that name hides any constant.
        return None

    def _initializer(self, found: re.Match[str]) -> str:
        """Up to the comma that starts the next declarator."""
        is_cut = found[1].count("(") == found[1].count(")") and not re.search(r"\w<", found[1])
        rest = self._text[found.start(1) : found.start(1) + 5 * LONGEST_DECLARATION]
        return found[1] if is_cut else next(list_items(re.split("[;}]", rest)[0]))

    def _is_set_once(self, name: str, head: str, end: int, until: int) -> bool:
        if not (self._reads_variables and head.strip() and self._functions.around(end)):
            return False
        self._translation.spend((until - end) // 100)
        # A pattern that starts with the name is searched for many times faster.
        uses = re.compile(rf"{name}(?<!\w{name})\b({_ASSIGNED})?").finditer(self._text, end, until)
        is_changed = any(
            use[1]
            or self._text[max(end, use.start() - 80) : use.start()].rstrip().endswith(_CHANGING)
            for use in uses
        )
        return bool(NAME.fullmatch(head.split()[-1])) and not is_changed

    def without_aliases(self, written: str, at: int) -> str:
        """A type, with what its `typedef` or `using` stands for in place of that name."""
        for depth in range(_MAX_DEPTH):
            names = NAME.findall(joined(NOISE.sub(" ", written)))
            if len(names) != 1 or built_in_size(names) or self._is_parameter(names[0], at):
                break
            found = next(self._mentions(names[0], at, depth), None)
            if not found or not (meant := self._aliased(found)) or "[" in meant or "(" in meant:
                break
            before, _, after = joined(written).partition(names[0])
            written, at = f"{before} {meant} {after}", found.start
        return written

    def type_of(self, written: str, at: int) -> str | None:
        """In one spelling, if it is a built-in type or a pointer."""
        written = self.without_aliases(written, at)
        names = NAME.findall(joined(NOISE.sub(" ", written)))
        if re.search(r"[\[<(&]", written) or not names:
            return None
        if len(names) == 1 and self._is_parameter(names[0], at):
            if not isinstance(bound := self._bound(names[0], at), str):
                return None
            return canonical_type(re.sub(rf"\b{names[0]}\b", bound, written))
        return canonical_type(written) if built_in_size(names) else None

    def _sizeof(self, written: str, at: int, depth: int) -> int | None:
        if "*" in self.without_aliases(written, at) and not re.search(r"[\[<]|^\s*\*", written):
            return 8
        if known := self.type_of(written, at):
            return 8 if "*" in known else built_in_size(NAME.findall(NOISE.sub(" ", known)))
        return self._size(written, at, depth + 1) if self._is_lower_bound else None

    def _is_parameter(self, name: str, at: int) -> bool:
        start, end, parameters, values = self._block
        if start <= at <= end and (name in values or name in parameters):
            return name in values or not built_in_size([name])
        function = self._functions.around(at)
        is_named = function is not None and name in function.templates
        return is_named and not built_in_size([name])

    def _bound(self, name: str, at: int) -> int | str | None:
        start, end, _, values = self._block
        if start <= at <= end:
            return values.get(name)
        self.asked.append(name)
        return self._given.get(name)

    def _size(self, written: str, at: int, depth: int) -> int:
        """At least this many bytes: padding is left out. Zero is unknown."""
        if depth <= _MAX_DEPTH and (instance := _INSTANCE.fullmatch(written)):
            inside = self._calls.instance(instance[1], instance[2], at, self, depth)
            return inside[0]._record_size("struct", inside[1], depth + 1) if inside else 0
        names = NAME.findall(joined(written))
        if (size := built_in_size(names)) or len(names) != 1:
            return size
        if self._is_parameter(names[0], at):
            known = self.type_of(written, at)
            return (self._sizeof(known, at, depth) or 0) if known else 0
        for found in self._mentions(names[0], at, depth):
            if self._translation.undecided(found.start, found.end):
                return 0
            if meant := self._aliased(found):
                kind, bracket, extents = meant.partition("[")
                return self._total(f"{kind} it{bracket}{extents}", found.start, depth)
            if record := self._record(found):
                return self._record_size(*record, depth)
        return 0

    def _aliased(self, found: Declaration) -> str | None:
        keyword, *kind = found.head.split() or [""]
        if self._translation.undecided(found.start, found.end):
            return None
        if keyword == "typedef":
            return (
                " ".join(kind)
                + self._text[found.end : found.end + LONGEST_DECLARATION].partition(";")[0]
            )
        alias = _ALIAS.match(self._text, found.end) if keyword == "using" else None
        return alias[1] if alias else None

    def _record(self, found: Declaration) -> tuple[str, int] | None:
        """Its keyword and its opening brace."""
        keyword = (found.head.split() or [""])[0]
        if keyword in ("struct", "union") and (brace := _MEMBERS.match(self._text, found.end)):
            return keyword, brace.end() - 1
        closer = found.start - len(found.head) - 1
        if keyword or self._text[closer] != "}":
            return None
        opener = self._translation.block_around(closer)[0]
        typedef = _TYPEDEF_RECORD.match(self._declarations.head(opener))
        return (typedef[1], opener) if typedef else None

    def _record_size(self, keyword: str, opener: int, depth: int) -> int:
        closer = self._translation.closer(opener)
        if self._translation.undecided(opener, closer):
            return 0
        self._translation.spend((closer - opener) // 8)
        members, position = list[str](), opener + 1
        while (inner := self._text.find("{", position, closer)) >= 0:
            members += self._text[position:inner].split(";")
            position = self._translation.closer(inner) + 1
        members += self._text[position:closer].split(";")
        fields = [m for m in members if not re.search(r"\b(?:static|using|typedef|enum)\b", m)]
        if keyword == "struct":
            return sum(self._total(field, closer, depth) for field in fields)
        sizes = (size for f in fields for _, size in self.variables(f, closer, depth + 1))
        return max(sizes, default=0)

    def _total(self, declaration: str, at: int, depth: int) -> int:
        return sum(size for _, size in self.variables(declaration, at, depth + 1))

    def _mentions(self, name: str, at: int, depth: int) -> Iterator[Declaration]:
        return self._declarations.visible(name, at) if depth <= _MAX_DEPTH else iter(())
