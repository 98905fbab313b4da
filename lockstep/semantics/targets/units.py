"""Each source as each target compiles it. Builds that read the same content share the work."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from msgspec import Struct

from lockstep.core import globs
from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.findings import Site
from lockstep.semantics.targets.builds import Build, builds_of
from lockstep.semantics.targets.chunks import CodeChunk
from lockstep.semantics.targets.contents import Contents, ContentsReader
from lockstep.semantics.targets.copies import copies_of
from lockstep.semantics.targets.functions import FunctionIndex
from lockstep.semantics.targets.hardware import Platform, platform_of
from lockstep.semantics.targets.includes import HeaderSearch
from lockstep.semantics.targets.predefined import Predefined
from lockstep.semantics.targets.preprocessor import Inclusion, Preprocessor, SourceLine
from lockstep.semantics.targets.translation import Translation
from lockstep.source.languages import is_evaluated, language_of
from lockstep.source.macros import MacroDefinition, TooLargeError

GUESS = "the build may not compile this source for the chip"

_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".cuh")
_MOST_TARGETS = 24
"""For which a translation, of up to megabytes, is kept from one source to the next."""


_Readers = list[tuple[bool, Preprocessor, ContentsReader]]
"""One for each text that a source comes to, with whether it is listed as a header."""


class Compilation(NamedTuple):
    path: str
    target: str
    flags: tuple[str, ...]


class TranslationUnit(Struct, frozen=True, array_like=True):
    """A source with the headers that it reaches."""

    files: tuple[str, ...]
    """The source comes first. Each has the path that the target reaches it by."""
    inclusions: tuple[Inclusion, ...] = ()
    errors: tuple[tuple[SourceLine, str], ...] = ()
    contents: Contents = Contents()
    problem: str | None = None
    is_whole: bool = False
    """It was read with all its headers, so a kernel that it seems to lack is not there."""

    @property
    def is_header(self) -> bool:
        return self.files[0].endswith(_HEADERS)

    def site(self, place: SourceLine, symbol: str | None, label: str, anchor: str) -> Site:
        return Site(self.files[place.file], place.line, symbol, label, anchor=anchor)


def compilation(build: Build, path: str) -> Compilation:
    return Compilation(path, build.target, build.flags_of(path))


def is_guessed(facts: Facts, job: Compilation) -> bool:
    return globs.matches_any(job.path, facts.rules.target[job.target].guessed)


def compilations(builds: Iterable[Build]) -> list[Compilation]:
    return list(dict.fromkeys(compilation(b, source.path) for b in builds for source in b.sources))


def built_units(facts: Facts) -> dict[Compilation, TranslationUnit]:
    """Everything that is compiled."""
    every = all_units(facts)
    return {job: every[job] for job in compilations(builds_of(facts))}


def built_files(facts: Facts) -> dict[str, None]:
    """Every source and header, by the path that a target reaches it by, in the targets' order."""
    return dict.fromkeys(path for unit in built_units(facts).values() for path in unit.files)


def watched_files(facts: Facts) -> dict[str, None]:
    """As `built_files`, with the manifests and the unused sources in the same folders."""
    files, builds = built_files(facts), builds_of(facts)
    for target, folder in dict.fromkeys((b.target, f) for b in builds for f in b.folders):
        manifest = facts.rules.target[target].manifest
        for path in facts.glob(posixpath.join(folder, "*")):
            is_manifest = manifest and posixpath.basename(path) == manifest.file
            if is_manifest or (is_evaluated(path) and language_of(path).name == "c"):
                files[path] = None
    return files


def all_units(facts: Facts) -> dict[Compilation, TranslationUnit]:
    """As `built_units`, and each original under the macros of the build that replaces it."""
    batches = facts.cached(_batches)
    answers = facts.cached_each(_compile, batches)
    return {
        job: unit
        for batch, units in zip(batches, answers, strict=True)
        for job, unit in zip(batch, units, strict=True)
    }


def unit_of(facts: Facts, job: Compilation) -> TranslationUnit:
    return facts.cached(_compile, (job,))[0]


def _batches(facts: Facts) -> tuple[tuple[Compilation, ...], ...]:
    """One batch for each real file, so that an edit to the file outdates one cached answer."""
    originals = (compilation(c.build, c.original) for c in copies_of(facts))
    by_real = defaultdict(list)
    for job in dict.fromkeys((*compilations(builds_of(facts)), *originals)):
        by_real[facts.route(job.path).real].append(job)
    return tuple(map(tuple, by_real.values()))


def _compile(facts: Facts, batch: tuple[Compilation, ...]) -> tuple[TranslationUnit, ...]:
    readers: _Readers = []
    return tuple(_unit(facts, job, readers) for job in batch)


_predefined = lru_cache(maxsize=64)(Predefined)


@lru_cache(maxsize=64)
def _platform(facts: Facts, target: str) -> tuple[Platform, Callable[[str], bool]]:
    platform = platform_of(facts.config, target)
    return platform, cache(lambda form: bool(platform.lacks(form)))


def _unit(facts: Facts, job: Compilation, readers: _Readers) -> TranslationUnit:
    if not facts.exists(job.path):
        return TranslationUnit((job.path,))
    predefined = _predefined(facts, job.target, job.flags)
    reader = Preprocessor(facts, predefined, _search(facts, job))
    try:
        reader.read_source(job.path, [f[8:] for f in job.flags if f.startswith("-include")])
        is_header = job.path.endswith(_HEADERS)
        alike = (own for kind, read, own in readers if kind == is_header and _is_same(read, reader))
        if not (shared := next(alike, None)):
            functions = _functions(reader, _latest(predefined))
            shared = ContentsReader(functions, is_header, (own for *_, own in readers))
            readers.append((is_header, reader, shared))
        platform, lacks = _platform(facts, job.target)
        contents = shared.on(platform.arch_name, lacks, reader)
    except UnreadableError as error:
        return TranslationUnit((job.path, *reader.files[1:]), problem=str(error))
    except TooLargeError as error:
        return TranslationUnit(
            tuple(reader.files), problem=f"{job.path} {error}, which is over the limit"
        )
    is_whole = all(
        i.found is not None and facts.exists(reader.files[i.found]) for i in reader.inclusions
    )
    inclusions, errors = (
        tuple(dict.fromkeys(reader.inclusions)),
        tuple(dict.fromkeys(reader.errors)),
    )
    return TranslationUnit(tuple(reader.files), inclusions, errors, contents, is_whole=is_whole)


@lru_cache(maxsize=_MOST_TARGETS)
def _latest(_: Predefined) -> list[FunctionIndex]:
    """Of the last source that was read under these macros, if any."""
    return []


def _functions(reader: Preprocessor, latest: list[FunctionIndex]) -> FunctionIndex:
    """A library's sources start with the same headers, so the last one's start is taken over."""
    earlier = latest[0] if latest else None
    translation = Translation(
        reader.steps, reader.initial, earlier.translation if earlier else None
    )
    latest[:] = [FunctionIndex(translation, earlier)]
    return latest[0]


def _search(facts: Facts, job: Compilation) -> HeaderSearch:
    flagged = [flag[2:] for flag in job.flags if flag.startswith("-I")]
    target, compiler = (
        facts.rules.target[job.target],
        _platform(facts, job.target)[0].compiler,
    )
    folders = (*(target.include_dirs or ()), *flagged)
    return HeaderSearch(
        folders,
        compiler.headers or (),
        target.external_headers,
        target.include_dirs is None and not flagged,
    )


def _is_same(first: Preprocessor, second: Preprocessor) -> bool:
    """Whether the live text, and the predefined macros that it uses, are the same."""
    if first.steps != second.steps:
        return False
    differing = {name for name, _ in first.initial.items() ^ second.initial.items()}
    written = (*(step.what for step in first.steps), *first.initial.values())
    texts = "\n".join(what.text for what in written if isinstance(what, MacroDefinition))
    return not any(name in texts or name == "__CUDACC_RDC__" for name in differing) and all(
        differing.isdisjoint(what.words) for what in written if isinstance(what, CodeChunk)
    )
