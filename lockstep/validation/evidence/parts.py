"""One file as parts, each with a digest that comments and formatting leave alone."""

import posixpath
import re
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from lockstep.core.facts import Facts
from lockstep.core.findings import short_hash
from lockstep.core.text import as_letters
from lockstep.source.brackets import outermost
from lockstep.source.canonical import joined_strings
from lockstep.source.directives import header_named
from lockstep.source.model import Document, Function, Statement
from lockstep.source.parentheses import is_assignment
from lockstep.source.reader import parse_document
from lockstep.validation.evidence import rust_items

_CONTINUING = frozenset({"elif", "else", "except", "finally"})


class Import(Struct, frozen=True, order=True):
    module: str
    """As written: a module with its leading dots, a Rust path, or an included path."""
    name: str = ""
    """What is taken from it; empty for the whole."""
    alias: str = ""
    is_file: bool = False
    """Whether it is an include, not a module."""


class CodePart(Struct, frozen=True):
    """A top-level definition, statement or imported name."""

    digest: str
    """Empty for an import."""
    defines: tuple[str, ...]
    """A part that defines no name counts wherever its file does."""
    uses: tuple[str, ...]
    imports: tuple[Import, ...] = ()
    functions: tuple[str, ...] = ()


def read_parts(
    facts: Facts, path: str, gate_lines: tuple[int, ...], tables: tuple[str, ...]
) -> tuple[CodePart, ...]:
    """Without the gates and capability tables, which change when evidence has done its work."""
    document = parse_document(as_letters(facts.text(path)), path)
    if document.language.has_preprocessor:
        return tuple(_c_parts(document))
    if not document.language.is_indented:
        return tuple(part for item in _rust_items(document) for part in _rust_parts(item))
    gates = {s for s in document.statements if gate_lines and _is_gate(s, gate_lines)}
    parts = (part for block in _python_blocks(document) for part in _python_parts(block, gates))
    return tuple(part for part in parts if not _is_table(part, tables))


def _is_table(part: CodePart, tables: tuple[str, ...]) -> bool:
    return bool(part.digest and not part.functions and set(part.defines) & set(tables))


def _is_gate(statement: Statement, lines: tuple[int, ...]) -> bool:
    return statement.kind == "simple" and any(
        statement.line <= line <= statement.end_line for line in lines
    )


def _digest(lines: list[tuple[int, tuple[str, ...]]]) -> str:
    return short_hash(*(f"{depth}\1" + "\1".join(tokens) for depth, tokens in lines))


def _uses(statements: list[Statement]) -> tuple[str, ...]:
    names = set[str]().union(*(statement.names for statement in statements))
    for statement in statements:
        for token in statement.tokens:
            if "{" in token and token[0] in "fr":  # The fields of an f-string are code.
                names.update(re.findall(r"[^\W\d]\w*", token))
    return tuple(sorted(names))


def _function_names(statements: list[Statement]) -> tuple[str, ...]:
    return tuple(sorted({s.function.name for s in statements if s.function}))


def _python_blocks(document: Document) -> list[list[Statement]]:
    blocks: list[list[Statement]] = []
    for statement in document.statements:
        decorated = blocks and not blocks[-1][-1].parent and blocks[-1][-1].tokens[:1] == ("@",)
        continues = statement.parent or decorated or _CONTINUING & set(statement.tokens[:1])
        if not blocks or not continues:
            blocks.append([])
        blocks[-1].append(statement)
    return blocks


def _python_parts(block: list[Statement], gates: set[Statement]) -> list[CodePart]:
    if block[0].kind == "import":
        return [CodePart("", _bound([one]), (), (one,)) for one in _python_imports(block[0])]
    lines, imports, defines = [], [], list[str]()
    code = [statement for statement in block if statement not in gates]
    for statement in code:
        tokens = statement.tokens
        if statement.kind == "import":
            # Where a name comes from is settled later, as a moved file spells it differently.
            imports += (taken := sorted(_python_imports(statement)))
            tokens = ("import", *_bound(taken))
        if _is_module_level(statement):
            defines += tokens[1:] if statement.kind == "import" else _defined(tokens)
        lines.append((statement.depth, tokens))
    if not code:
        return []
    uses = _uses([statement for statement in code if statement.kind != "import"])
    return [CodePart(_digest(lines), tuple(defines), uses, tuple(imports), _function_names(code))]


def _is_module_level(statement: Statement) -> bool:
    return not any(h.tokens[0] in ("def", "async", "class") for h in statement.ancestors())


def _defined(tokens: tuple[str, ...]) -> list[str]:
    """The names that a statement binds, or whose objects it may change, as `TABLE[key] = 1`."""
    words = tokens[1:] if tokens[:1] == ("async",) else tokens
    if words[:1] in (("def",), ("class",)):
        return list(words[1:2])
    ends = [position for position, token in outermost(tokens) if is_assignment(token)]
    targets = tokens[: ends[-1]] if ends else ()
    if ":" in targets:
        targets = targets[: targets.index(":")]
    return [token for token in targets if token.isidentifier()]


def _bound(imports: list[Import]) -> tuple[str, ...]:
    names = (one.alias or one.name or one.module.partition(".")[0] for one in imports)
    return tuple(name for name in names if name != "*")


def _python_imports(statement: Statement) -> Iterator[Import]:
    tokens = [token for token in statement.tokens if token not in ("(", ")", ";")]
    start = tokens.index("import") if "import" in tokens else len(tokens)
    source = "".join(tokens[1:start])
    for item in " ".join(tokens[start + 1 :]).split(","):
        taken, _, alias = item.partition(" as ")
        if taken := taken.replace(" ", ""):
            yield Import(source or taken, taken if source else "", alias.strip())


def _rust_items(document: Document) -> list[list[Statement]]:
    items: list[list[Statement]] = []
    is_open = False
    for statement in document.statements:
        if not items or not (is_open or statement.parent or statement.tokens == (";",)):
            items.append([])
        items[-1].append(statement)
        is_open = not statement.parent and not rust_items.without_attributes(statement.tokens)
    return items


def _rust_parts(item: list[Statement]) -> list[CodePart]:
    tokens = rust_items.without_lints([token for one in item for token in one.tokens])
    if not tokens or rust_items.is_only_for_tests(tokens):
        return []
    bare = rust_items.without_attributes(tokens)
    if bare[:1] == ["use"]:
        # Under an attribute such as `cfg`, a `use` is code.
        digest = _digest([(0, tuple(sorted(tokens)))]) if tokens[0] == "#" else ""
        return [CodePart(digest, _rust_bound(one), (), (one,)) for one in _rust_uses(tokens)]
    if tokens[0] != "#" and bare[:1] == ["mod"] and "{" not in bare:
        return []  # Paths are followed without it, and rustfmt sorts these.
    imports = [Import(path) for path in rust_items.written_paths(tokens)]
    imports += [Import(path, is_file=True) for path in rust_items.included(tokens)]
    spelled: list[str] = []
    for are_uses, run in groupby(item, lambda statement: statement.tokens[:1] == ("use",)):
        if are_uses:
            imports += (used := sorted(one for s in run for one in _rust_uses(list(s.tokens))))
            spelled += (f"use {one.module} {one.alias}" for one in used)
        else:
            spelled += (token for statement in run for token in statement.tokens)
    digest = _digest([(0, rust_items.unformatted(rust_items.without_lints(spelled)))])
    defines = tuple(rust_items.defined(tokens))
    return [CodePart(digest, defines, _uses(item), tuple(imports), _function_names(item))]


def _rust_uses(tokens: list[str]) -> list[Import]:
    return [Import(path, alias=alias) for path, alias in sorted(rust_items.use_paths(tokens))]


def _rust_bound(use: Import) -> tuple[str, ...]:
    name = use.alias or use.module.rpartition("::")[2]
    return () if name in ("*", "_") else (name,)


def _c_parts(document: Document) -> Iterator[CodePart]:
    """Each outermost function is a part, and so is the code between any two."""
    for included in filter(None, map(_included, document.statements)):
        yield CodePart("", (), (), (included,))
    for owner, owned in groupby(document.statements, _outermost):
        statements = list(owned)
        lines = []
        for are_includes, run in groupby(statements, lambda one: bool(_included(one))):
            own = [(statement.depth, _c_tokens(statement)) for statement in run]
            # Formatters sort includes and drop repeats, but move none past a `#define`.
            lines += sorted(set(own)) if are_includes else own
        named = (owner.short_name,) if owner and owner.short_name.isidentifier() else ()
        yield CodePart(_digest(lines), named, _uses(statements), (), _function_names(statements))


def _outermost(statement: Statement) -> Function | None:
    function = statement.function
    while function and function.header.parent and function.header.parent.function:
        function = function.header.parent.function
    return function


def _included(statement: Statement) -> Import | None:
    is_include = statement.kind in ("import", "directive") and statement.tokens[1:2] == ("include",)
    header = header_named(statement.code.partition("include")[2]) if is_include else None
    return Import(header.name, "" if header.is_quoted else "<>", is_file=True) if header else None


def _c_tokens(statement: Statement) -> tuple[str, ...]:
    if included := _included(statement):
        return "#", "include", posixpath.basename(included.module)
    return joined_strings(statement.tokens)
