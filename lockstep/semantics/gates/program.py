"""The host code of one tree, as one target compiles it: files, and what names refer to."""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain, groupby

from lockstep.core.errors import UnreadableError
from lockstep.core.text import as_letters, refuse_merge_markers
from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.build import HostBuild
from lockstep.semantics.gates.files import Definition, Files
from lockstep.semantics.gates.frontends.cpp_items import read_cpp
from lockstep.semantics.gates.frontends.directives import Directives
from lockstep.semantics.gates.frontends.macros import chain_elses, expand_cases
from lockstep.semantics.gates.frontends.python_items import read_python
from lockstep.semantics.gates.frontends.rust_items import read_rust
from lockstep.semantics.gates.source import is_too_deep
from lockstep.semantics.gates.vocabulary import is_distinctive
from lockstep.source.imports import beside, nearest, rust_files
from lockstep.source.languages import PYTHON, RUST, C, base_language, language_of
from lockstep.source.pieces import MAX_NESTING

_MAX_CANDIDATES = 12
_MAX_INCLUDES = 200
_NORETURN = re.compile(r"(?:noreturn\]\]|_Noreturn|NORETURN)[ \t\w]{1,40}?\bvoid\s+(\w+)\s*\(")
_READERS = {RUST: read_rust, PYTHON: read_python}
_OWN = {"self", "Self", "cls", "crate", "super"}


class Program:
    def __init__(self, files: Files, build: HostBuild | None = None) -> None:
        self.files = files
        self.build = build or HostBuild()
        self.sources: list[m.Source] = []
        """The files read so far, under any build."""
        self.expansions: dict[tuple[m.Node, m.Macro], m.Node | None] = {}
        self.module = files.remember(self._module)
        self.directives = files.remember(lambda path: Directives(self._source(path)))
        self.included = files.remember(self._included)
        self.noreturn = files.remember(self._noreturn)
        self.file_conditions = files.remember(self._file_conditions)
        self.enum_of = files.remember(self._enum_of)
        self.functions = files.remember(self._functions)
        self.constants = files.remember(self._constants)
        self.written_out = files.remember(lambda switch: expand_cases(self.macros, switch))
        self.chained = files.remember(lambda block: chain_elses(self.macros, block))
        self._macros_of = files.remember(self._macros_by_name)
        self._ending = files.remember(
            lambda end: [p for p in files.paths if f"/{p}".endswith(f"/{end}")]
        )
        self._defining = files.remember(files.defining)

    def built_for(self, build: HostBuild) -> "Program":
        """The same files under another target. Only the C family has to be read again."""
        other = Program(self.files, build)
        other.module = self.files.remember(
            lambda p: other._module(p) if language_of(p).has_preprocessor else self.module(p)
        )
        other.directives, other.included = self.directives, self.included
        other.sources = self.sources
        return other

    def decide(self, test: m.Node) -> bool | None:
        """Whether a condition of compilation holds, if that is the same in every build."""
        from lockstep.semantics.gates.evaluator.machine import DirectiveEvaluator

        return DirectiveEvaluator(self).decide(test)

    def conditions(self, function: m.HostFunction) -> tuple[m.Node, ...]:
        return self.file_conditions(function.path) + function.conditions

    def is_test_code(self, function: m.HostFunction) -> bool:
        only_tests = (
            re.search(r"\((?:all\()?test\b", c.at.code) for c in self.conditions(function)
        )
        return function.is_test or any(only_tests)

    def never_returns(self, name: str, source: m.Source) -> bool:
        return source.language.has_preprocessor and name in self.noreturn(source.path)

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
        if source.language is RUST:
            for module in chain.from_iterable(self._candidates("macro", name, source)):
                if rules := [macro for macro in module.macros if macro.name == name]:
                    return rules
            return []
        if (found := self.c_macros(name, use)) or not name.isupper():
            return found
        paths = [path for path in self._defining(name, C, "macro") if path != source.path]
        found = [
            d for p in paths[:_MAX_CANDIDATES] for d in self.directives(p).macros if d.name == name
        ]
        return [macro for macro in found if macro.parameters is not None or ";" in macro.body]

    def _functions(
        self, path: str, source: m.Source, owner: str, is_method: bool
    ) -> list[m.HostFunction]:
        """What a call of `path` may mean, from inside a method of `owner`."""
        qualifier, name = self._qualified(path, source)
        is_own = not qualifier or qualifier in _OWN
        near = self._candidates("function", name, source, "" if is_own or is_method else qualifier)
        for scope in chain([[self.module(source.path)]] if is_own else [], near):
            found = [f for module in scope for f in module.functions if f.name == name]
            if is_method or qualifier in ("Self", "cls"):
                found = [f for f in found if f.owner]
                found = [f for f in found if is_own and f.owner == owner] or found
            elif not is_own:
                found = _within(found, qualifier, source)
            else:
                own = [f for f in found if f.owner == owner and source.language is C]
                inherited = found if owner and source.language is C else []
                found = own or [f for f in found if not f.owner] or inherited
            if found:
                return found
        return []

    def _constants(self, path: str, source: m.Source) -> list[m.Constant]:
        qualifier, name = self._qualified(path, source)
        own = [c for c in self.module(source.path).constants if c.name == name]
        if own := [c for c in own if not qualifier or qualifier in (*_OWN, c.owner)]:
            return own
        if source.language is PYTHON:
            modules = self._python_modules(name, qualifier)
        elif source.language is C and name.islower() and not qualifier:
            # Mostly members and macros' locals: not worth a search of every file.
            headers = (
                p for p in self.included(source.path) if name in self.directives(p).source.code
            )
            modules = [self.module(header) for header in headers]
        elif source.language is C or name.isupper():
            near = self._candidates("constant", name, source, qualifier)
            having = (n for n in near if any(c.name == name for each in n for c in each.constants))
            modules = next(having, [])
        else:
            return []
        found = [c for module in modules for c in module.constants if c.name == name]
        owned = [c for c in found if qualifier and c.owner == qualifier]
        found = owned or [c for c in found if not c.owner or qualifier in _OWN]
        return found if len({c.at.source for c in found}) == 1 else []

    def _python_modules(self, name: str, qualifier: str) -> list[m.Module]:
        paths = self._defining(qualifier, PYTHON, "enum") if qualifier[:1].isupper() else []
        paths = paths or self._ending(f"{qualifier}.py") + self._ending(f"{qualifier}/__init__.py")
        return [self.module(path) for path in paths[:_MAX_CANDIDATES]]

    def _enum_of(self, path: str, source: m.Source) -> tuple[str, list[str]] | None:
        """The enum that has this member."""
        scope, name = self._qualified(path, source)
        scope = "" if scope in _OWN else scope
        sought = [name if source.language is C or not scope else scope]
        if source.language is RUST and not scope:
            sought += re.findall(r"\b([A-Z]\w*)::\*", source.code)
        near = (modules for each in sought for modules in self._candidates("enum", each, source))
        found = ([e for each in n for e in each.enums.items() if name in e[1]] for n in near)
        enums = next(filter(None, found), []) if source.language is C else [*chain(*found)]
        return next((enum for enum in enums if enum[0] == scope), next(iter(enums), None))

    def imported(self, path: str, source: m.Source) -> str:
        """With its first name spelled as what was imported under it."""
        first, dot, rest = path.partition(".")
        return self.module(source.path).imports.get(first, first) + dot + rest

    def _qualified(self, path: str, source: m.Source) -> tuple[str, str]:
        parts = self.imported(path, source).split(".")
        return parts[-2] if len(parts) > 1 else "", parts[-1]

    def _candidates(
        self, kind: Definition, name: str, source: m.Source, qualifier: str = ""
    ) -> Iterator[list[m.Module]]:
        """The files that may define a name. In C they come in groups, from near to far.

        Back ends reuse each other's names, so the first group that has it is the one meant. A name
        that very many files define is looked for nearby only.
        """
        own = self.module(source.path)
        paths = [
            path for path in self._defining(name, source.language, kind) if path != source.path
        ]
        seen = self.included(source.path) if source.language.has_preprocessor else []
        if seen and kind == "constant":
            paths = [path for path in paths if path in seen or "h" in path.rpartition(".")[2]]
        elif seen and not is_distinctive(name):
            folder = posixpath.dirname(source.path)
            paths = [path for path in paths if path in seen or posixpath.dirname(path) == folder]

        def distance(path: str) -> tuple[bool, int]:
            shared = posixpath.commonpath([path, source.path])
            return path not in seen, -len(shared) * (path not in seen)

        ordered = sorted(paths, key=distance) if source.language.has_preprocessor else []
        for group in [list(group) for _, group in groupby(ordered, distance)] or [paths]:
            if len(group) > _MAX_CANDIDATES:
                group = [p for p in group if p in seen or qualifier in re.split(r"[/.]", p)]
            yield [own, *map(self.module, group if len(group) <= _MAX_CANDIDATES else ())]

    def _module(self, path: str) -> m.Module:
        if language_of(path).has_preprocessor:
            return read_cpp(self.directives(path), self.decide)
        return _READERS[base_language(path)](self._source(path))

    def _source(self, path: str) -> m.Source:
        text = as_letters(self.files.facts.text(path))
        refuse_merge_markers(text, path)
        source = m.Source(path, text, base_language(path))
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
                found += [p for p in near if p not in found and base_language(p) is C]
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


def _within(
    functions: list[m.HostFunction], qualifier: str, source: m.Source
) -> list[m.HostFunction]:
    found = [f for f in functions if qualifier in (f.owner, *f.scopes)]
    found = found or [
        f for f in functions if not f.owner and qualifier in re.split(r"[/.]", f.path)
    ]
    if not found and source.language is RUST and qualifier.islower():
        # A re-export, or the name of a crate.
        return [f for f in functions if not f.owner and f.path != source.path and not f.is_private]
    return found
