"""Find functions: by `path::function` in the rules, or by a word that they use."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from lockstep.core.errors import did_you_mean
from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.files import MissingError, no_such_file
from lockstep.semantics.gates.program import Program
from lockstep.source.families.naming import split_location
from lockstep.source.languages import is_evaluated

_MAX_ALIASES = 64


def is_named(function: m.HostFunction, pattern: str) -> bool:
    """By its own name, or with any of the classes and modules around it."""
    parts = [*filter(None, (*function.scopes, function.owner)), *function.name.split(".")]
    dotted = pattern.replace("::", ".")
    return any(fnmatchcase(".".join(parts[start:]), dotted) for start in range(len(parts)))


def modules_at(program: Program, pattern: str) -> list[m.Module]:
    facts = program.files.facts
    if paths := [path for path in facts.glob(pattern) if is_evaluated(path)]:
        return list(map(program.module, paths))
    raise MissingError(no_such_file(facts, pattern))


def functions_at(program: Program, place: str) -> list[m.HostFunction]:
    pattern, name = split_location(place)
    known = [function for module in modules_at(program, pattern) for function in module.functions]
    if found := [
        function for function in known if function.name and is_named(function, name or "*")
    ]:
        return found
    hint = did_you_mean(name, (function.name for function in known))
    raise MissingError(f"`{place}` matches no function{hint}")


def word_pattern(words: Iterable[str]) -> re.Pattern[str]:
    # The look behind comes last, so that the search can skip to a word's first letter.
    escaped = map(re.escape, sorted(words))
    return re.compile("|".join(rf"{word}(?<!\w{word})(?!\w)" for word in escaped))


def mentions(span: m.Span, words: re.Pattern[str]) -> bool:
    return bool(words.search(span.source.code, span.start, span.end))


def uses(function: m.HostFunction, words: re.Pattern[str]) -> bool:
    if function.name:
        return mentions(function.at._replace(start=function.header.end), words)
    return mentions(function.at, words) and any(
        mentions(statement.at, words) for statement in function.code.body.children()
    )


def aliases_in(module: m.Module, word: str) -> list[str]:
    """The constants, macros and imports of a file through which code may use the word."""
    words = word_pattern([word])
    found = [c.name for c in module.constants if mentions(c.at, words)]
    found += [macro.name for macro in module.macros if words.search(macro.body)]
    found += [local for local, path in module.imports.items() if m.last_part(path) == word]
    return [alias for alias in dict.fromkeys(found) if alias != word]


def users(program: Program, word: str) -> tuple[list[str], list[m.Module], list[m.HostFunction]]:
    """A word with its aliases, and the files and functions that use one of them."""
    words, modules = [word], dict[m.Module, None]()
    for sought in words:
        for module in map(program.module, program.files.mentioning(sought)):
            modules[module] = None
            if len(words) < _MAX_ALIASES:
                words += [alias for alias in aliases_in(module, sought) if alias not in words]
    pattern = word_pattern(words)
    functions = [f for module in modules for f in module.functions if uses(f, pattern)]
    return words, list(modules), functions
