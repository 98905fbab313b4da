"""The traits of a PTX instruction, which the patterns in rules/hardware/ptx.json test."""

import re

_TYPE = re.compile(r"(?:[bsuf]|bf|tf|u?e\dm|s\df)\d+(?:x\d+)?")
_SPACE = re.compile(r"(?:global|shared|local|const|param)(?:::\w+)?")
_COUNTED = re.compile(r"(\S+) with (\d+) operands?")


def counted(mnemonic: str, operands: int) -> str:
    return f"{mnemonic} with {operands} operand{'s' * (operands != 1)}"


def traits_of(form: str) -> tuple[str, frozenset[str]]:
    """The opcode, and: each qualifier, `f32@2` for the second type or state space, `#3` operands.

    Qualifiers come in any order, but `cvt.f32.bf16` and `cvt.bf16.f32` need different chips.
    """
    found = _COUNTED.fullmatch(form)
    opcode, *qualifiers = (found[1] if found else form).split(".")
    traits = {*qualifiers, f"#{found[2]}"} if found else set(qualifiers)
    for kind in (_TYPE, _SPACE):
        traits.update(f"{q}@{n}" for n, q in enumerate(filter(kind.fullmatch, qualifiers), 1))
    return opcode, frozenset(traits)


def fits(traits: frozenset[str], pattern: list[str]) -> bool:
    """`!trait` asks for its absence."""
    return all(t[1:] not in traits if t[0] == "!" else t in traits for t in pattern)
