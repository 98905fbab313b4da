"""Modules that are imported for what they add to the variables of others.

An import is normally skipped until a name of it is used. Once a module with a variable that can
change is in use, the skipped modules that mention it, or a definition that changes it, are loaded.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from lockstep.semantics.tables.python import taint
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.source import PythonFile
from lockstep.semantics.tables.python.values import MUTABLE, Def, PyModule, Unknown, cell_of
from lockstep.source import lexer

_MOST_MODULES = 2_000
_MOST_WRAPPERS = 8
_DEFINITION = re.compile(r"^(?:async +)?(def|class) +(\w+)|\A(\w+) *[:=]", re.M)
_CHANGE = rf"(?:\.(?:{'|'.join(sorted(taint.MUTATORS))})\(|\[[^\n]{{1,99}}?\] *[|+]?=(?!=))"
_CHANGED_ATTRIBUTE = re.compile(rf"\.\w++{_CHANGE}")
_CHANGING = re.compile(rf"{_CHANGE}|[|+]=")
_GLOBAL = re.compile(r"global ([\w, ]+)")
_IMPORT = re.compile(
    r"^(?P<header>(?:def|class|async|if|try|with|for)\b.*)"
    r"|^(?P<indent>[ \t]*+)(?:from +(?P<dots>\.*+)(?P<home>[\w.]*+) +)?"
    r"import +(?P<names>\([^()]*|.*)",
    re.M,
)


class _Registry(NamedTuple):
    variables: frozenset[str]
    """The variables that the module's own functions and classes change."""
    words: frozenset[str]
    """The same variables, and the definitions through which they can be changed."""


class Registries:
    def __init__(self, machine: Machine) -> None:
        self._m = machine
        self.watched: set[PyModule] = set()
        """The modules that are certain to be imported with the table, or were loaded for it."""
        self._skipped: dict[PyModule, Unknown | None] = {}
        """What they import, and why they may not."""
        self._texts: dict[PyModule, str] = {}
        self._registries: dict[PyModule, _Registry] = {}
        self._words: set[str] = set()
        self._unseen: Unknown | None = None

    def note_import(self, importer: PyModule, module: PyModule | None) -> None:
        if module and importer in self.watched and module not in self._skipped:
            in_doubt = self._m.forks or self._m.trying
            self._skipped[module] = self._perhaps(module) if in_doubt else None
            self._wake(self._words, [module])

    def note_unseen_import(self, importer: PyModule, cause: Unknown) -> None:
        """Some module is imported, which may add to any registry."""
        if importer in self.watched:
            self._unseen = cause
            self.share(importer, "")
            for module in list(self._registries):
                self._forget(module, cause)

    def share(self, owner: PyModule, name: str) -> None:
        """The name is used from outside its module."""
        words = {name} if type(cell_of(owner.names.get(name))) in MUTABLE else set()
        if owner.scope and owner not in self._registries:
            self._registries[owner] = _registry(owner.scope.source)
            words |= self._registries[owner].words
            if self._unseen is not None:
                self._forget(owner, self._unseen)
        if words := words - self._words:
            self._words |= words
            self._wake(words, list(self._skipped))

    def idle_changers(self, value: Any) -> Iterator[Def]:
        """The functions that change a container, and that nothing has been seen to call."""
        for module, registry in self._registries.items():
            held = {n for n in registry.variables if module.names.get(n, self) is cell_of(value)}
            for function in module.names.values() if held else ():
                if isinstance(function, Def) and function.node not in self._m.called:
                    text = function.scope.source.text_of(function.node)
                    if function.scope is module.scope and held & taint.mentions(text).changed:
                        yield function

    def _forget(self, module: PyModule, cause: Unknown) -> None:
        names = sorted(self._registries[module].words)
        self._m.escape(cause, *map(module.names.get, names))

    def _perhaps(self, module: PyModule) -> Unknown:
        return self._m.unknown(f"`{module.name}` may not be imported")

    def _wake(self, words: set[str], candidates: list[PyModule]) -> None:
        m = self._m
        for module in candidates if words else ():
            if module.started or module.path is None:
                continue
            if module not in self._texts:
                self._texts[module] = m.modules.facts.text_if_any(module.path)
                found = list(self._skip_imports_of(module))
                candidates += found
                self._wake(self._words - words, found)
            text = self._texts[module]
            if any(word in text and re.search(rf"\b{word}\b", text) for word in words):
                self.watched.add(module)
                if (doubt := self._skipped[module]) is None:
                    m.modules.load(module)
                else:
                    m.either(doubt, lambda: None, partial(m.modules.load, module))

    def _skip_imports_of(self, importer: PyModule) -> Iterator[PyModule]:
        for name, level, is_sure in _imports(self._texts[importer]):
            module = self._m.modules.find(name, importer, level)
            if module and module not in self._skipped and len(self._skipped) < _MOST_MODULES:
                self._skipped[module] = (
                    self._skipped[importer] if is_sure else self._perhaps(module)
                )
                yield module


def _imports(text: str) -> Iterator[tuple[str, int, bool]]:
    """What importing a module may import: each name, its leading dots, and whether it is sure."""
    header = ""
    for found in _IMPORT.finditer(text):
        header = found["header"] or header
        if found["header"] or (found["indent"] and re.match("def|class|async|.*TYPE_CH", header)):
            continue
        home, level = found["home"], len(found["dots"] or "")
        listed = re.findall(r"(?:^|[(,])\s*+([\w.]+)", re.sub("#.*", "", found["names"]))
        inside = [home, *(f"{home}.{name}".strip(".") for name in listed)]
        for name in inside if home or level else listed:
            yield name, level, not found["indent"]


def _registry(source: PythonFile) -> _Registry:
    """From the text alone, since most of it is never parsed."""
    kinds, texts = dict[str, str](), dict[str, str]()
    for span in source.statements():
        if found := _DEFINITION.search(text := source.masked_text[span.start : span.end]):
            name = found[2] or found[3]
            kinds[name], texts[name] = found[1], text
    variables, words = set[str](), set[str]()
    for name, text in texts.items():
        changed = _changed(text, kinds) if kinds[name] else set()
        if changed or (kinds[name] == "class" and _CHANGED_ATTRIBUTE.search(text)):
            variables |= changed
            words.add(name)
    added = set(words)
    for _ in range(_MOST_WRAPPERS if words else 0):
        added = {n for n, text in texts.items() if n not in words and _mentions(text, added)}
        words |= added
    return _Registry(frozenset(variables), frozenset(variables | words))


def _changed(text: str, kinds: dict[str, str]) -> set[str]:
    """The module's containers that a definition changes, and the variables that it builds on."""
    lines = (line for line in text.splitlines() if _CHANGING.search(line))
    changed = taint.mentions("\n".join(lines)).changed
    declared = lexer.names_in(" ".join(_GLOBAL.findall(text)))
    grown = {name for name in declared if re.search(rf"\b{name} = .*\b{name}\b", text)}
    return {name for name in changed if kinds.get(name, "def") != "def"} | grown


def _mentions(text: str, words: set[str]) -> bool:
    return any(word in text for word in words) and not words.isdisjoint(lexer.names_in(text))
