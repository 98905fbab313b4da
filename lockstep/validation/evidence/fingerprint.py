"""The code that evidence speaks for: some kernels, and what they use of the tree's other files."""

import posixpath
from collections.abc import Iterable, Iterator

from lockstep.core.config.section import as_tuple
from lockstep.core.facts import Facts
from lockstep.core.findings import short_hash
from lockstep.core.groups import gathered
from lockstep.siblings.features.status import FeatureStatus, statuses
from lockstep.source.directives import Header
from lockstep.source.imports import guess_headers, module_file, rust_module
from lockstep.source.languages import RUST, is_evaluated, language_of
from lockstep.validation.evidence.parts import CodePart, Import, read_parts

_DIGEST_LENGTH = 12


def fingerprint(
    facts: Facts, feature: str, kernels: Iterable[FeatureStatus], roots: tuple[str, ...]
) -> dict[str, str]:
    """A digest for each file that the kernels reach, their own first."""
    reach = _Reach(facts, feature, roots)
    for kernel in kernels:
        reach.add_kernel(kernel.path, kernel.function)
    return reach.digests()


def _tables(facts: Facts) -> Iterator[tuple[str, str]]:
    """The path and the name of each capability table."""
    for table in facts.rules.table.values():
        for source in as_tuple(table.source):
            pattern, _, name = source.partition("::")
            yield from ((path, name) for path in facts.glob(pattern))


class _ReachedFile:
    def __init__(self, parts: tuple[CodePart, ...]) -> None:
        self.parts = parts
        self.reached: set[int] = set()
        self.wanted: set[str] = set()
        """The names that reached code, here or in an importer, may look up in this file."""
        self.modules: set[str] = set()
        """Files imported whole, in which any of those names may be looked up too."""
        self.imports: set[str] = set()
        self.definitions = gathered((n, at) for at, part in enumerate(parts) for n in part.defines)


class _Reach:
    def __init__(self, facts: Facts, feature: str, roots: tuple[str, ...]) -> None:
        self._roots = roots
        self._facts = facts
        self._gates = [status.offer.site for status in statuses(facts, feature) if status.offer]
        self._tables = list(_tables(facts))
        self._files: dict[str, _ReachedFile] = {}
        self._pending: list[tuple[str, int]] = []
        self._kernels: set[str] = set()

    def add_kernel(self, path: str, function: str | None) -> None:
        self._kernels.add(path)
        for position, part in enumerate(self._open(path).parts):
            if not function or any(_is_named(name, function) for name in part.functions):
                self._pending.append((path, position))

    def digests(self) -> dict[str, str]:
        while self._pending:
            self._visit(*self._pending.pop())
        found = {}
        for path in sorted(self._files, key=lambda path: (path not in self._kernels, path)):
            file = self._files[path]
            code = [d for position in sorted(file.reached) if (d := file.parts[position].digest)]
            if code or path in self._kernels:
                found[path] = short_hash(*code, *sorted(file.imports))[:_DIGEST_LENGTH]
        return found

    def _open(self, path: str) -> _ReachedFile:
        if path not in self._files:
            lines = tuple(sorted({gate.line for gate in self._gates if gate.path == path}))
            tables = tuple(name for home, name in self._tables if home == path)
            parts = self._facts.cached(read_parts, path, lines, tables)
            self._files[path] = _ReachedFile(parts)
            self._pending += [(path, at) for at, part in enumerate(parts) if not part.defines]
        return self._files[path]

    def _visit(self, path: str, position: int) -> None:
        file = self._files[path]
        if position in file.reached:
            return
        file.reached.add(position)
        part = file.parts[position]
        self._want(path, part.uses)
        for taken in part.imports:
            if taken.is_file:
                self._include(path, taken)
            elif language_of(path) is RUST:
                self._use(path, taken)
            else:
                self._import(path, taken)

    def _want(self, path: str, names: Iterable[str]) -> None:
        asked = [(path, set(names))]
        while asked:
            path, wanted = asked.pop()
            file = self._open(path)
            if new := wanted - file.wanted:
                file.wanted |= new
                self._pending += [
                    (path, at) for name in new for at in file.definitions.get(name, ())
                ]
                asked += [(module, new) for module in file.modules]

    def _import(self, path: str, taken: Import) -> None:
        file, facts = self._files[path], self._facts
        source = module_file(facts, path, taken.module, self._roots)
        inner = None
        if taken.name not in ("", "*") and (not source or source.endswith("__init__.py")):
            dot = "" if taken.module.endswith(".") else "."
            inner = module_file(facts, path, f"{taken.module}{dot}{taken.name}", self._roots)
        # A module of the tree has a digest of its own, and its name changes when a file moves.
        file.imports.add(f"{'' if source or inner else taken.module} {taken.name} {taken.alias}")
        if source and taken.name not in ("", "*"):
            self._want(source, [taken.name])
            source = None
        if whole := inner or source:
            self._look_in(path, whole)

    def _use(self, path: str, taken: Import) -> None:
        source, names = rust_module(self._facts, path, taken.module)
        spelled = taken.module.rpartition("::")[2] if source else taken.module
        if spelled != "*":  # A module that gathers others gains one with every new file.
            self._files[path].imports.add(f"{spelled} {taken.alias}")
        if source and names in ([], ["*"]):
            self._look_in(path, source)
        elif source:
            self._want(source, names)

    def _look_in(self, path: str, module: str) -> None:
        self._files[path].modules.add(module)
        self._want(module, self._files[path].wanted)

    def _include(self, path: str, include: Import) -> None:
        """A header counts whole: macros can name its functions, and define kernels in it."""
        self._files[path].imports.add(posixpath.basename(include.module))
        for header in guess_headers(self._facts, path, Header(include.module, not include.name)):
            if language_of(path) is RUST and not is_evaluated(header):
                continue  # Data, or the output of a build.
            self._pending += [(header, at) for at in range(len(self._open(header).parts))]


def _is_named(full_name: str, function: str) -> bool:
    return full_name == function or full_name.endswith((f".{function}", f"::{function}"))
