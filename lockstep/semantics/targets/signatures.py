"""A kernel's parameters, as the caller has to pass them."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from msgspec import Struct

from lockstep.source.brackets import between_commas
from lockstep.source.languages import C
from lockstep.source.lexer import words

_ATTRIBUTE = re.compile(r"\[\[[^]]*+\]\]|__attribute__\s*+\(\([^()]*+\)\)|\bstd\s*+::")
_NO_PART_OF_THE_TYPE = frozenset(
    {"__restrict__", "__restrict", "restrict", "__grid_constant__", "struct", "class", "typename"}
)
_QUALIFIERS = ("const", "volatile")
_INTEGER_WORDS = frozenset({"unsigned", "signed", "char", "short", "int", "long"})
_TYPE_WORDS = _INTEGER_WORDS | {"float", "double", "bool", "void", *_QUALIFIERS}
_BITS = {"char": 8, "short": 16, "long": 64}
_SAME_TYPE = {
    "uint": "uint32_t",
    "ushort": "uint16_t",
    "size_t": "uint64_t",
    "ptrdiff_t": "int64_t",
    "__half": "half",
    "__half2": "half2",
    "__nv_fp8_storage_t": "uint8_t",
}
_BUILT_IN = re.compile(r"(?:const )?(?:u?int\d+_t|float|half|bfloat16|void|bool)(?: \*)*|.*\(.*")
_VENDOR_PREFIX = re.compile(r"^_*(?:nv|hip)_(?=bfloat16|fp8|half)")


class KernelParameter(Struct, frozen=True, array_like=True):
    type: str
    """Equal for parameters that differ only in spelling, name or top-level `const`."""
    name: str
    written: str
    meant: str = ""
    """As `type`, with the project's own names for types replaced by what they stand for."""


def parameters_of(text: str, without_aliases: Callable[[str], str]) -> tuple[KernelParameter, ...]:
    if text.strip() in ("", "void"):
        return ()
    parameters = (_parameter(" ".join(item.split())) for item in list_items(text))
    return tuple(
        KernelParameter(p.type, p.name, p.written, canonical_type(without_aliases(p.type)))
        if not _BUILT_IN.fullmatch(p.type)
        else KernelParameter(p.type, p.name, p.written, p.type)
        for p in parameters
    )


def list_items(text: str, brackets: str = "([{<") -> Iterator[str]:
    return (text[start:end] for start, end in between_commas(text, brackets=brackets))


def canonical_type(written: str) -> str:
    """One spelling for a type, as in `uint32_t` and `const half *`."""
    return _parameter(f"{written} it").type


@lru_cache(maxsize=4096)
def _parameter(written: str) -> KernelParameter:
    declared = _ATTRIBUTE.sub(" ", written).partition("=")[0]
    tokens = [token for token in words(declared, C) if token not in _NO_PART_OF_THE_TYPE]
    extents: list[str] = []
    if "[" in tokens and "]" in tokens and "(" not in tokens:  # An array is passed as a pointer.
        tokens, extents = tokens[: tokens.index("[")], ["*", *tokens[tokens.index("]") + 1 :]]
    name = ""
    if (position := _name_position(tokens)) is not None:
        name = tokens.pop(position)
    tokens += extents
    split = next((at for at, token in enumerate(tokens) if token in "*&("), len(tokens))
    base, rest = tokens[:split], tokens[split:]
    while rest and rest[-1] in _QUALIFIERS:
        rest.pop()
    qualifiers = [qualifier for qualifier in _QUALIFIERS if qualifier in base] if rest else []
    base = _canonical([token for token in base if token not in _QUALIFIERS])
    return KernelParameter(" ".join((*qualifiers, *base, *rest)), name, written)


def _name_position(tokens: list[str]) -> int | None:
    last = tokens.index(")") - 1 if ")" in tokens and tokens[-1] in ")]" else len(tokens) - 1
    if last < 1 or not tokens[last].isidentifier() or tokens[last] in _TYPE_WORDS:
        return None
    has_type = any(token not in _QUALIFIERS for token in tokens[:last])
    return last if has_type and tokens[last - 1] != "::" else None


def _canonical(base: list[str]) -> list[str]:
    if base and _INTEGER_WORDS.issuperset(base) and base != ["char"]:
        bits = next((bits for word, bits in _BITS.items() if word in base), 32)
        return [f"{'u' * ('unsigned' in base)}int{bits}_t"]
    return [_VENDOR_PREFIX.sub("", _SAME_TYPE.get(token, token)) for token in base]
