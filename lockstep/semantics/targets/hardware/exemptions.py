"""Where clang lets a function use what its chip lacks."""

import re

from lockstep.semantics.targets.functions import CompiledFunction
from lockstep.semantics.targets.translation import Translation

_OWN_FEATURES = re.compile(r'\b_*target_* ?\( ?"')
# What a guard expands to, as the test of a `?:` that is still open, or of an early `return`.
_BYPASS = re.compile(r" [01] (?=[\s)]*+(?:\?[^;]*+\Z|\{?\s*+return\b))")


def is_exempt(translation: Translation, function: CompiledFunction, offset: int) -> bool:
    """By the function's `target` attribute, or by a guard that is not an `if` around the use."""
    if _OWN_FEATURES.search(function.specifiers):
        return True
    translation.spend((offset - function.body[0]) // 200)
    for found in _BYPASS.finditer(translation.masked_text, function.body[0], offset):
        expansion = translation.expansion_at(found.start() + 1)
        if expansion and any(macro.answer for macro, _ in expansion.macros):
            return True
    return False
