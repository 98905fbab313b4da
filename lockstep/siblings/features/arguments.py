"""Line up the calls of two statements, and the arguments of two calls."""

from collections.abc import Sequence

from lockstep.siblings.align.alignment import FunctionAlignment
from lockstep.siblings.align.sequences import best_pairs, equal_pairs, gaps, similarity
from lockstep.source.calls import Argument, Call, calls
from lockstep.source.languages import Language
from lockstep.source.lexer import Token
from lockstep.source.model import Statement

_MAX_CALLS = 64


def signature(header: Statement) -> Call | None:
    """The parameter list of a function's header."""
    name = header.function.short_name if header.function else None
    return next((call for call in calls(header) if call.name.text == name), None)


def paired_calls(
    ours: Statement, theirs: Statement, aligned: FunctionAlignment
) -> list[tuple[Call, Call]]:
    """By position and likeness: siblings call differently named helpers at the same place."""
    if ours.is_signature and theirs.is_signature:
        first, second = signature(ours), signature(theirs)
        return [(first, second)] if first and second else []
    a, b = calls(ours)[:_MAX_CALLS], calls(theirs)[:_MAX_CALLS]
    words_a = [aligned.renamed(words_of(call)) for call in a]
    words_b = [aligned.neutral(words_of(call)) for call in b]

    def score(i: int, j: int) -> float:
        alike = similarity(words_a[i], words_b[j])
        if words_a[i][0] == words_b[j][0]:
            return 1 + alike
        return alike if alike >= 0.4 or len(a) == len(b) == 1 else 0

    return [(a[i], b[j]) for i, j in best_pairs(range(len(a)), range(len(b)), score)]


def holds(argument: Argument, symbol: Token) -> bool:
    return argument.tokens[0].start <= symbol.start < argument.tokens[-1].end


def parameter_name(parameter: Argument, language: Language) -> str:
    words = parameter.words
    if language.binds_by == "type":
        end = next((i for i, word in enumerate(words) if word in ("=", "[")), len(words))
        return next((word for word in reversed(words[:end]) if word.isidentifier()), "")
    return next((word for word in words if word.isidentifier() and word != "mut"), "")


def counterparts(
    ours: Call, theirs: Call, aligned: FunctionAlignment, language: Language
) -> dict[int, int]:
    """For each argument of ours, the one of theirs that stands for it, if any does."""
    a, b = ours.arguments, theirs.arguments
    named = {
        arg.keyword: j for j, arg in enumerate(b) if arg.keyword and language.has_keyword_arguments
    }
    found = {i: named[arg.keyword] for i, arg in enumerate(a) if arg.keyword in named}
    rest_a = [i for i in range(len(a)) if i not in found]
    rest_b = [j for j in range(len(b)) if j not in found.values()]
    keys_a = [aligned.renamed(value_of(a[i])) for i in rest_a]
    keys_b = [aligned.neutral(value_of(b[j])) for j in rest_b]
    pairs = equal_pairs(keys_a, keys_b)
    for in_a, in_b in list(gaps(pairs, len(keys_a), len(keys_b))):
        positional_a = [i for i in in_a if not a[rest_a[i]].keyword]
        positional_b = [j for j in in_b if not b[rest_b[j]].keyword]
        if len(positional_a) == len(positional_b):
            pairs += zip(positional_a, positional_b, strict=True)
        else:
            pairs += best_pairs(in_a, in_b, lambda i, j: _overlap(keys_a[i], keys_b[j]))
    return found | {rest_a[i]: rest_b[j] for i, j in pairs}


def value_of(argument: Argument) -> tuple[str, ...]:
    return argument.words[2:] if argument.keyword else argument.words


def _overlap(ours: Sequence[str], theirs: Sequence[str]) -> float:
    alike = similarity(ours, theirs)
    return alike if alike >= 0.5 else 0


def words_of(call: Call) -> list[str]:
    return [call.name.text, *(word for argument in call.arguments for word in argument.words)]
