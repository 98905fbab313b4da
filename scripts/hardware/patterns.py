"""From ptxas's verdicts on thousands of forms to the few patterns that explain them all.

A pattern stands for every chip that accepts any form that fits it. So none contradicts a verdict,
and together they also judge the forms that were not tried.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from lockstep.semantics.targets.hardware.ptx import fits, traits_of
from scripts.hardware.ptx import Support


def patterns_of(support: dict[str, Support], everywhere: Support) -> dict[str, Support]:
    by_opcode = defaultdict(list)
    for form, cells in support.items():
        opcode, traits = traits_of(form)
        by_opcode[opcode].append((traits, cells))
    return {
        " ".join((opcode, *pattern)): cells
        for opcode, forms in by_opcode.items()
        for pattern, cells in _explained(forms, everywhere)
    }


def _explained(
    forms: list[tuple[frozenset[str], Support]], everywhere: Support
) -> Iterator[tuple[list[str], Support]]:
    counts = Counter(trait for traits, _ in forms for trait in traits)
    distinct = {cells for _, cells in forms}
    found: list[tuple[list[str], Support]] = []
    if (anywhere := frozenset().union(*distinct)) != everywhere:
        found.append(([], anywhere))
    for traits, cells in sorted(forms, key=lambda f: (-len(f[1]), len(f[0]), sorted(f[0]))):
        allowed = everywhere.intersection(*(c for pattern, c in found if fits(traits, pattern)))
        if allowed != cells:
            wider = {other for other in distinct if other & (allowed - cells)}
            pattern = _shortest(traits, [t for t, other in forms if other in wider], counts)
            fitting = [form for form in forms if fits(form[0], pattern)]
            if pattern[1:]:
                # Two traits may meet by chance: `red.gpu.s32` is old, but may have been tried only
                # with `.async`. So all that the evidence has in common is asked for.
                common = frozenset.intersection(*(t for t, _ in fitting))
                pattern = sorted({*pattern, *(t for t in common if not {"#", "@"} & set(t))})
            found.append((pattern, frozenset().union(*{other for _, other in fitting})))
    yield from found


def _shortest(
    traits: frozenset[str], others: list[frozenset[str]], counts: Counter[str]
) -> list[str]:
    """What tells a form from `others`. A qualifier that it has is the likeliest cause."""
    named = {trait for trait in traits if trait[0] != "#"}
    absent = {f"!{trait}" for other in others if named <= other for trait in other - traits}
    pattern = sorted(traits | {trait for trait in absent if "#" not in trait})

    def doubtful_first(trait: str) -> tuple[bool, bool, bool, int]:
        seen = counts[trait.lstrip("!")]
        return (
            trait[0] != "#",
            trait[0] != "!",
            "@" not in trait,
            seen if trait[0] == "!" else -seen,
        )

    for trait in sorted(pattern, key=doubtful_first):
        shorter = [other for other in pattern if other != trait]
        if not any(fits(other, shorter) for other in others):
            pattern = shorter
    return pattern
