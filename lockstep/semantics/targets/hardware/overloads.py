"""A call of an intrinsic as `name(type, _, type)`, and the overloads that it may mean."""

import re
from collections.abc import Iterable, Sequence

UNKNOWN_TYPE = "_"

_NOISE = re.compile(r"\b(?:const|volatile|struct|signed|__restrict__|__restrict)\b|\bstd::|&")
_SAME = {
    "half": "__half",
    "half2": "__half2",
    "nv_half": "__half",
    "nv_half2": "__half2",
    "__nv_half": "__half",
    "__nv_half2": "__half2",
    "nv_bfloat16": "__nv_bfloat16",
    "nv_bfloat162": "__nv_bfloat162",
    "int32_t": "int",
    "unsigned": "unsigned int",
    "uint32_t": "unsigned int",
    "unsigned short int": "unsigned short",
    "uint16_t": "unsigned short",
    "long long int": "long long",
    "unsigned long long int": "unsigned long long",
}
_CLASS = re.compile(r"__half2?|__nv_bfloat162?|[a-z]+[234]")


def plain_type(written: str) -> str:
    """One spelling for a type, without what cannot tell overloads apart."""
    base = " ".join(_NOISE.sub(" ", written).replace("*", " ").split())
    return _SAME.get(base, base) + "*" * written.count("*")


def call_form(name: str, types: Sequence[str]) -> str:
    return f"{name}({', '.join(types)})"


def is_telling(plain: str) -> bool:
    """A number converts to any other, so only a pointer or a class picks an overload."""
    return plain.endswith("*") or bool(_CLASS.fullmatch(plain))


def possible(call: str, overloads: Iterable[str]) -> list[str]:
    """All of them, if the types that are known fit none exactly."""
    given, every = _types(call), list(overloads)
    fitting = [
        overload
        for overload in every
        if len(given) <= len(taken := _types(overload))  # The others may have defaults.
        and all(one in (UNKNOWN_TYPE, other) for one, other in zip(given, taken, strict=False))
    ]
    return fitting or every


def _types(form: str) -> list[str]:
    return list(filter(None, form.partition("(")[2].removesuffix(")").split(", ")))
