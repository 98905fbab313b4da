"""The host code of one tree, as one target compiles it: files, and what names refer to."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache

from lockstep.core.errors import UnreadableError
from lockstep.core.text import as_letters, refuse_merge_markers
from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.build import HostBuild
from lockstep.semantics.gates.files import Files
from lockstep.semantics.gates.frontends.cpp_items import read_cpp
from lockstep.semantics.gates.frontends.directives import Directives
from lockstep.semantics.gates.frontends.python_items import read_python
from lockstep.semantics.gates.frontends.rust_items import read_rust
from lockstep.source import indented
from lockstep.source.imports import beside, nearest, rust_files
from lockstep.source.languages import PYTHON, language_of
from lockstep.source.pieces import MAX_NESTING, TooDeepError

_MAX_CANDIDATES = 12
_MAX_INCLUDES = 200
_NORETURN = re.compile(r"(?:noreturn\]\]|_Noreturn|NORETURN)[ \t\w]{1,40}?\bvoid\s+(\w+)\s*\(")
_OWN = {"self", "Self", "cls", "crate", "super"}


class Program:
    def __init__(self, files: Files, build: HostBuild | None = None) -> None:
        self.files = files
        self.build = build or HostBuild()
        self.sources: list[m.Source] = []
        """The files read so far, under any build."""
        self.expansions: dict[tuple[m.Node, m.Macro], m.Node | None] = {}
        self.module = cache(self._module)
        self.directives = cache(self._directives)
        self.included = cache(self._included)
        self.noreturn = cache(self._noreturn)
        self.file_conditions = cache(self._file_conditions)
        self.enum_of = cache(self._enum_of)
        self.functions = cache(self._functions)
        self.constants = cache(self._constants)
        self._macros_of = cache(self._macros_by_name)
        self._ending = cache(lambda end: [p for p in files.paths if f"/{p}".endswith(f"/{end}")])
        self._defining = cache(files.defining)

    def built_for(self, build: HostBuild) -> "Program":
        """The same files under another target. Only the C family has to be read again."""
        other = Program(self.files, build)
        other.module = cache(
            lambda p: other._module(p) if language_of(p).name == "c" else self.module(p)
        )
        other.directives, other.included = self.directives, self.included
        other.sources = self.sources
        return other

    def decide(self, test: m.Node) -> bool | None:
        """Whether a condition of compilation holds, if that is the same in every build."""
        from lockstep.semantics.gates.evaluator.machine import Evaluator

        return Evaluator(self).decide(test)

    def conditions(self, function: m.Function) -> tuple[m.Node, ...]:
        return self.file_conditions(function.path) + function.conditions

    def is_test_code(self, function: m.Function) -> bool:
        only_tests = (
            re.search(r"\((?:all\()?test\b", c.at.code) for c in self.conditions(function)
        )
        return function.is_test or any(only_tests)

    def c_macros(self, name: str, use: m.Span) -> list[m.Macro]:
        """The definitions that reach a use, in order."""
        found, written = list[m.Macro](), use.written
        for line in self._macros_of(use.source.path).get(name, []):
            if line.at.source is written.source and line.at.start >= written.start:
                break
            if isinstance(line, m.Macro):
                found.append(line)
            else:
                found = [d._replace(conditions=(*d.conditions, line.unless)) for d in found[-8:]]
        return found

    def macros(self, name: str, use: m.Span) -> list[m.Macro]:
        """For a macro that holds code, one that no include leads to is better than none."""
        source = use.source
        if source.language == "rust":
            for module in self._candidates(name, source, ""):
                if rules := [macro for macro in module.macros if macro.name == name]:
                    return rules
            return []
        if (found := self.c_macros(name, use)) or not name.isupper():
            return found
        paths = [path for path in self._defining(name, "c") if path != source.path]
        found = [
            d for p in paths[:_MAX_CANDIDATES] for d in self.directives(p).macros if d.name == name
        ]
        return [macro for macro in found if macro.parameters is not None or ";" in macro.body]

    def _functions(
        self, path: str, source: m.Source, owner: str, is_method: bool
    ) -> list[m.Function]:
        """What a call of `path` may mean, from inside a method of `owner`."""
        qualifier, name = self._qualified(path, source)
        is_own = not qualifier or qualifier in _OWN
        modules = self._candidates(name, source, "" if is_own or is_method else qualifier)
        for scope in ([self.module(source.path)] if is_own else [], modules):
            found = [f for module in scope for f in module.functions if f.name == name]
            if is_method or qualifier in ("Self", "cls"):
                found = [f for f in found if f.owner]
                found = [f for f in found if is_own and f.owner == owner] or found
            elif not is_own:
                found = _within(found, qualifier, source)
            else:
                own = [f for f in found if f.owner == owner and source.language == "c"]
                inherited = found if owner and source.language == "c" else []
                found = own or [f for f in found if not f.owner] or inherited
            if found:
                return found
        return []

    def _constants(self, path: str, source: m.Source) -> list[m.Constant]:
        qualifier, name = self._qualified(path, source)
        own = [c for c in self.module(source.path).constants if c.name == name]
        if own := [c for c in own if not qualifier or qualifier in (*_OWN, c.owner)]:
            return own
        if source.language == "python":
            modules = self._python_modules(name, qualifier)
        elif source.language == "c" and name.islower() and not qualifier:
            # Mostly members and macros' locals: not worth a search of every file.
            headers = (
                p for p in self.included(source.path) if name in self.directives(p).source.code
            )
            modules = [self.module(header) for header in headers]
        elif source.language == "c" or name.isupper():
            modules = list(self._candidates(name, source, qualifier))
        else:
            return []
        found = [c for module in modules for c in module.constants if c.name == name]
        owned = [c for c in found if qualifier and c.owner == qualifier]
        found = owned or [c for c in found if not c.owner or qualifier in _OWN]
        return found if len({c.at.source for c in found}) == 1 else []

    def _python_modules(self, name: str, qualifier: str) -> list[m.Module]:
        paths = self._defining(qualifier, "python") if qualifier[:1].isupper() else []
        paths = paths or self._ending(f"{qualifier}.py") + self._ending(f"{qualifier}/__init__.py")
        return [self.module(path) for path in paths[:_MAX_CANDIDATES]]

    def _enum_of(self, path: str, source: m.Source) -> tuple[str, list[str]] | None:
        """The enum that has this member."""
        scope, name = self._qualified(path, source)
        scope = "" if scope in _OWN else scope
        sought = [name if source.language == "c" or not scope else scope]
        if source.language == "rust" and not scope:
            sought += re.findall(r"\b([A-Z]\w*)::\*", source.code)
        modules = (module for each in sought for module in self._candidates(each, source, ""))
        enums = [enum for module in modules for enum in module.enums.items()]
        enums = [enum for enum in enums if name in enum[1]]
        return next((enum for enum in enums if enum[0] == scope), next(iter(enums), None))

    def _qualified(self, path: str, source: m.Source) -> tuple[str, str]:
        first, dot, rest = path.partition(".")
        parts = (self.module(source.path).imports.get(first, first) + dot + rest).split(".")
        return parts[-2] if len(parts) > 1 else "", parts[-1]

    def _candidates(self, name: str, source: m.Source, qualifier: str) -> Iterator[m.Module]:
        """The file itself first. A name that very many files define is looked for nearby only."""
        yield self.module(source.path)
        paths = [path for path in self._defining(name, source.language) if path != source.path]
        if len(paths) > _MAX_CANDIDATES:
            seen = self.included(source.path) if source.language == "c" else []
            paths = [p for p in paths if p in seen or qualifier in re.split(r"[/.]", p)]
        if len(paths) <= _MAX_CANDIDATES:
            yield from map(self.module, paths)

    def _module(self, path: str) -> m.Module:
        if language_of(path).name == "c":
            return read_cpp(self.directives(path), self.decide)
        source = self._source(path)
        return read_rust(source) if source.language == "rust" else read_python(source)

    def _directives(self, path: str) -> Directives:
        return Directives(self._source(path))

    def _source(self, path: str) -> m.Source:
        text = as_letters(self.files.facts.text(path))
        refuse_merge_markers(text, path)
        source = m.Source(path, text, language_of(path).name)
        self.sources.append(source)
        if is_too_deep(source):
            raise UnreadableError(
                f"{path} is nested more than {MAX_NESTING} deep, which is over the limit"
            )
        return source

    def _macros_by_name(self, path: str) -> dict[str, list[m.Macro | m.Undef]]:
        found: dict[str, list[m.Macro | m.Undef]] = {}
        for file in map(self.directives, (*self.included(path), path)):
            lines: list[m.Macro | m.Undef] = [*file.macros, *file.undefs]
            for line in sorted(lines, key=lambda line: line.at.start):
                found.setdefault(line.name, []).append(line)
        return found

    def _noreturn(self, path: str) -> set[str]:
        texts = (self.directives(file).source.masked_text for file in (*self.included(path), path))
        return {name for text in texts for name in _NORETURN.findall(text)}

    def _included(self, path: str) -> list[str]:
        found = [path]
        for file in found:
            for header in self.directives(file).includes if len(found) < _MAX_INCLUDES else ():
                near = [beside(file, header.name)]
                if not self.files.facts.exists(near[0]):
                    near = nearest(self._ending(header.name), file)[:1]
                found += [p for p in near if p not in found and language_of(p).name == "c"]
        return found[:0:-1]

    def _file_conditions(self, path: str) -> tuple[m.Node, ...]:
        """Those of the `mod` lines that bring a Rust file in."""
        folder, name = posixpath.split(path.removesuffix("/mod.rs").removesuffix(".rs"))
        if not path.endswith(".rs") or name in ("lib", "main"):
            return ()
        declaration = re.compile(rf"(\]\s*)?(?:pub\S*\s+)?mod {re.escape(name)};")
        for parent in rust_files(self.files.facts, folder):
            if parent != path and (found := declaration.search(self.files.facts.text(parent))):
                own = self.module(parent).submodules.get(name, ()) if found[1] else ()
                return self.file_conditions(parent) + own
        return ()


def is_too_deep(source: m.Source) -> bool:
    """tree-sitter crashes on deep input."""
    depth = 0
    for bracket in re.findall(r"[(\[{}\])]", source.masked_text):
        depth = depth + 1 if bracket in "([{" else max(depth - 1, 0)
        if depth > MAX_NESTING:
            return True
    if source.language == "python" and re.search(rf"\n[ \t]{{{MAX_NESTING}}}", source.text):
        try:
            indented.split(source.masked_text, PYTHON)
        except TooDeepError:
            return True
    return False


def _within(functions: list[m.Function], qualifier: str, source: m.Source) -> list[m.Function]:
    found = [f for f in functions if qualifier in (f.owner, *f.scopes)]
    found = found or [
        f for f in functions if not f.owner and qualifier in re.split(r"[/.]", f.path)
    ]
    if not found and source.language == "rust" and qualifier.islower():
        # A re-export, or the name of a crate.
        return [f for f in functions if not f.owner and f.path != source.path and not f.is_private]
    return found
