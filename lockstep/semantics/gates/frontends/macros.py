"""Expand a C or Rust macro, as text, and lower the result."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.frontends.cpp import Cpp
from lockstep.semantics.gates.frontends.directives import read_condition
from lockstep.semantics.gates.frontends.lowering import descend, split_commas
from lockstep.semantics.gates.frontends.respelling import ended_macros
from lockstep.semantics.gates.frontends.rust import Rust
from lockstep.semantics.gates.source import is_too_deep
from lockstep.source import lexer
from lockstep.source.brackets import depths
from lockstep.source.directives import DIRECTIVE
from lockstep.source.languages import RUST
from lockstep.source.macros import MacroDefinition

Macros = Callable[[str, m.Span], list[m.Macro]]

_MAX_CHARACTERS = 40_000
_FRAGMENT = re.compile(r"\$(\w+)\s*:\s*\w+")
_REPETITION = re.compile(r"\$\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)\s*[^\s*+?]?\s*[*+?]")
_MACRO_CALL = re.compile(r"\b([A-Z][A-Z0-9_]*)\s*\(((?:[^()]|\([^()]*\))*+)\)")


def expand(macro: m.Macro, use: m.Node, in_directive: bool) -> m.Node | None:
    """None if the arguments do not fit."""
    inside = _inside(use) if macro.parameters is not None else None
    is_rust = use.language is RUST
    text = _rust_text(macro, inside) if is_rust else _c_text(macro, inside)
    if text is None:
        return None
    source = m.Source(use.at.source.path, text[:_MAX_CHARACTERS], use.language)
    source.invocation, source.macro = use.at, (macro.name, macro.at)
    whole = m.Span(source, 0, len(source.text))
    if len(text) > _MAX_CHARACTERS or is_too_deep(source):
        return m.Unread(use.at, [], is_lost=True)
    if in_directive:
        return read_condition(whole)
    if is_rust:
        rust, root = Rust(source).fragment("fn f(){", whole, "\n}")
        block = rust.lower(descend(root, "block"))
    else:
        cpp, root = Cpp(source).fragment("int x=(", whole, ");")
        if not root.has_error:
            return cpp.lower(descend(root, "parenthesized_expression"))
        cpp, root = Cpp(source).fragment("void f(){", whole, ";}", ended_macros(source.code))
        block = cpp.lower(descend(root, "compound_statement"))
    if isinstance(block, m.Block):
        return m.Block(whole, block.body, scoped=False, has_value=block.has_value)
    return m.Unread(use.at, [], is_lost=True)


def expand_cases(macros: Macros, switch: m.Match) -> m.Match:
    """Write out the macros that make `case`s, which no grammar can parse where they stand."""
    source, position, end = switch.at
    parts = []
    for use in _MACRO_CALL.finditer(source.masked_text, position, end):
        at = m.Span(source, *use.span())
        macro = next(iter(macros(use[1], at)), None)
        if macro and macro.body.startswith("case"):
            text = _c_text(macro, at._replace(start=use.start(2), end=use.end(2)))
            parts += [source.code[position : at.start], f"{text};"]
            position = at.end
    if not parts:
        return switch
    body = DIRECTIVE.sub("", "".join(parts) + source.code[position:end])
    block = expand(m.Macro("switch", switch.at, None, body), switch, in_directive=False)
    return next(iter(block.find(m.Match) if block else ()), switch)


def chain_elses(macros: Macros, block: m.Block) -> m.Block:
    """A macro that ends in `else` takes the statement after it for that branch."""
    body = list(block.body) if block.language.has_preprocessor else []
    for position in reversed(range(len(body) - 1)):
        use = body[position]
        name = m.called(use)
        macro = next(iter(macros(name, use.at)), None) if name.isupper() else None
        if macro and re.search(r"\belse\s*$", macro.body) and (code := expand(macro, use, False)):
            branches = [node for node in code.children() if isinstance(node, m.If)]
            if branches and not isinstance(branches[-1].otherwise, m.If):
                branches[-1].otherwise = body.pop(position + 1)
                body[position] = code
    return replace(block, body=body) if 0 < len(body) < len(block.body) else block


def _inside(use: m.Node) -> m.Span | None:
    """The text between the brackets of an invocation."""
    source, start, end = use.at
    opening = re.compile(r"[(\[{]").search(source.masked_text, start, end)
    return m.Span(source, opening.end(), end - 1) if opening else None


def _c_text(macro: m.Macro, inside: m.Span | None) -> str | None:
    if macro.parameters is None:
        return macro.body
    if inside is None:
        return None
    passed = [part.code.strip() for part in split_commas(inside)]
    return MacroDefinition(macro.name, macro.parameters, macro.body).written_out(passed)


def _rust_text(macro: m.Macro, inside: m.Span | None) -> str | None:
    """A repetition binds its first fragment to all that is left, and is written out once."""
    pattern = macro.parameters or ""
    repetition = _REPETITION.search(pattern)
    fixed = _FRAGMENT.split(pattern[: repetition.start()] if repetition else pattern)
    tokens = lexer.tokens(inside.source.code, RUST, inside.start, inside.end) if inside else []
    bound, position = {"crate": "crate"}, 0
    for index, part in enumerate(fixed):
        if index % 2 == 0:
            literal = lexer.words(part, RUST)
            if [token.text for token in tokens[position : position + len(literal)]] != literal:
                return None
            position += len(literal)
        elif inside and position < len(tokens):
            stop = next(iter(lexer.words(fixed[index + 1], RUST)), ",")
            end = _fragment_end(tokens, position, stop)
            bound[part] = inside.source.code[tokens[position].start : tokens[end - 1].end]
            if end - position > 1 and re.search(rf"\${part}\s*:\s*expr", pattern):
                bound[part] = f"({bound[part]})"
            position = end
        else:
            return None
    left = inside._replace(start=tokens[position].start) if inside and tokens[position:] else None
    rest = left.code.strip(", \n") if left else ""
    if rest and not repetition:
        return None
    for name in _FRAGMENT.findall(pattern[repetition.start() :]) if repetition else ():
        bound[name] = rest
    body = _REPETITION.sub(lambda found: found[1] if rest else "", macro.body)
    return re.sub(r"\$(\w+)", lambda name: bound.get(name[1], name[1]), body)


def _fragment_end(tokens: list[lexer.Token], start: int, stop: str) -> int:
    texts = [token.text for token in tokens[start:]]
    following = enumerate(zip(depths(texts), texts[1:], strict=False), start + 1)
    return next((at for at, found in following if found == (0, stop)), len(tokens))
