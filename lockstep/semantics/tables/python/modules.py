"""Finding the modules of the tree, and evaluating them."""

import posixpath
import re
import sys
from typing import Any

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.text import as_letters, refuse_merge_markers
from lockstep.semantics.tables.python import taint
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.source import Extent, PythonFile
from lockstep.semantics.tables.python.values import (
    Env,
    External,
    Lazy,
    PyModule,
    RaisedError,
    describe,
)
from lockstep.source.imports import folders_above, import_roots, python_file
from lockstep.source.python_tree import UnparsedError

_MOST_LOADING = 40
_DOCSTRING = re.compile(r"""[rRuU]?["']s*["']\s*\Z""")


class Modules:
    def __init__(self, machine: Machine, facts: Facts) -> None:
        self._m, self.facts = machine, facts
        self._by_stem: dict[str, PyModule | None] = {}
        self._tops: dict[tuple[str, str], PyModule | None] = {}
        self._loading = 0
        self._following: list[Lazy] = []
        self._mains: list[PyModule] = []

    def main(self, path: str) -> PyModule:
        """The table's own module. Unlike the others, it has to be readable."""
        module = self.at(path)
        if module not in self._mains:
            self._mains.append(module)
            self._m.registries.watched.add(module)
            for folder in folders_above(module.stem)[:-1]:  # Its packages are imported first.
                if self.facts.exists(package := f"{folder}/__init__.py"):
                    self._m.registries.note_import(module, self.at(package))
        self.load(module)
        return module

    def at(self, path: str) -> PyModule:
        stem = path.removesuffix(".py").removesuffix("/__init__")
        folder = posixpath.dirname(stem)
        while folder and self.facts.exists(f"{folder}/__init__.py"):
            folder = posixpath.dirname(folder)
        name = stem.removeprefix(folder).strip("/").replace("/", ".")
        known = self._module(stem, name)
        return known if known and known.path == path else PyModule(name, stem, path)

    def importer(self, path: str) -> PyModule:
        """The Python of the rules file has no path, and imports as the table's module does."""
        return self.at(path) if path or not self._mains else self._mains[0]

    def find(self, name: str, importer: PyModule, level: int) -> PyModule | None:
        parts = name.split(".") if name else []
        if level:
            folder = importer.stem if importer.is_package else posixpath.dirname(importer.stem)
            for _ in range(level - 1):
                folder = posixpath.dirname(folder)
            package = ".".join(importer.package.split(".")[: 1 - level or None])
            found = self._module(folder, package) or PyModule(package, folder, None)
        else:
            found = self._top(parts.pop(0), importer.stem)  # type: ignore[assignment]
        for part in parts:
            found = found and self.child(found, part)  # type: ignore[assignment]
        return found

    def child(self, package: PyModule, name: str) -> PyModule | None:
        if not package.is_package:
            return None
        return self._module(posixpath.join(package.stem, name), f"{package.name}.{name}".strip("."))

    def _top(self, name: str, importer: str) -> PyModule | None:
        if name in sys.stdlib_module_names:
            return None
        folder = posixpath.dirname(importer)
        if (name, folder) not in self._tops:
            roots = import_roots(self.facts, importer)
            found = [self._module(posixpath.join(root, name), name) for root in roots]
            present = [module for module in found if module]
            self._tops[name, folder] = min(present, key=lambda m: m.path is None, default=None)
        return self._tops[name, folder]

    def _module(self, stem: str, name: str) -> PyModule | None:
        if stem not in self._by_stem:
            path = python_file(self.facts, stem)
            is_there = path or (stem and self.facts.glob(f"{stem}/**/*.py"))
            self._by_stem[stem] = PyModule(name, stem, path) if is_there else None
        return self._by_stem[stem]

    def load(self, module: PyModule) -> None:
        if module.started or module.path is None:
            return
        m, module.started = self._m, True
        try:
            text = as_letters(self.facts.text(module.path))
            refuse_merge_markers(text, module.path)
            if self._loading > _MOST_LOADING:
                raise UnreadableError(f"imports are more than {_MOST_LOADING} deep")
        except UnreadableError as error:
            if module in self._mains:
                raise
            module.failure = m.unknown(str(error))
            return
        module.scope = Env(PythonFile(module.path, text), module, module.names, kind="module")
        self._loading += 1
        try:
            with m.apart():
                m.heap.new(module.names)
                self.execute(module.scope, strict=module in self._mains)
        finally:
            self._loading -= 1
        module.imported = dict(module.names)

    def execute(self, scope: Env, strict: bool) -> None:
        for span in scope.source.statements():
            if not _DOCSTRING.match(scope.source.masked_text, span.start, span.end):
                self._statement(span, scope, strict)

    def _statement(self, span: Extent, scope: Env, strict: bool) -> None:
        m, source = self._m, scope.source

        def give_up(why: str) -> None:
            m.here = source.place_at(span.start)
            text = source.code[span.start : span.end]
            taint.forget_statement(m, text, scope, m.unknown(f"this statement {why}"))

        def run() -> None:
            m.run(source.parse(span), scope)

        try:
            m.bounded(run, give_up)
        except RaisedError as error:
            where = f"{posixpath.basename(error.place[0])}:{error.place[1]}"
            give_up(f"raises {describe(error.kind) if error.kind is not None else ''} at {where}")
        except UnparsedError as error:
            if strict and error.invalid:
                path, line = source.place_at(span.start)
                raise UnreadableError(f"{path}:{line}: this statement {error.why}") from None
            give_up(error.why)

    def follow(self, lazy: Lazy) -> Any:
        module, name = lazy.module, lazy.attribute
        if lazy in self._following:  # As `from . import name` in a package's `__init__.py`.
            return self.child(module, name) or self._m.unknown(f"`{name}` is imported in a cycle")
        self._following.append(lazy)
        try:
            now = self.attribute(module, name)
            then = module.imported.get(name, now)
            return now if isinstance(then, Lazy) else then
        except RaisedError:
            return self._m.unknown(f"`{module.name}` does not define `{name}`")
        finally:
            self._following.pop()

    def attribute(self, module: PyModule, name: str) -> Any:
        self.load(module)
        if name in module.names:
            self._m.registries.share(module, name)
            value = module.names[name]
            return self.follow(value) if isinstance(value, Lazy) else value
        if child := self.child(module, name):
            return child
        if module.failure is not None:
            return module.failure.derive()
        if name in ("__name__", "__package__"):
            return module.name if name == "__name__" else module.package
        if module.is_open or module.path is None or "__getattr__" in module.names:
            self._m.risks += 1
            return External(f"{module.name}.{name}")
        raise self._m.fail("AttributeError")
