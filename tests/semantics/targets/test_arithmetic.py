import random
import shutil
import subprocess

import pytest

from lockstep.semantics.targets.arithmetic import evaluate
from lockstep.source.languages import C
from lockstep.source.lexer import words

ATOMS = ("0", "1", "2", "7", "010", "0x1F", "3u", "900L", "'a'", "0xFFFFFFFFFFFFFFFF")
SIGNS = ("||", "&&", "==", "!=", "<=", ">=", "<<", ">>", *"|^&<>+-*/%")


def expression(rng, atoms, depth=4):
    def part():
        return expression(rng, atoms, depth - 1)

    shape = rng.random() if depth else 0
    if shape < 0.15:
        return rng.choice(atoms)
    if shape < 0.3:
        return f"{rng.choice('!~-+')} {part()}"
    if shape < 0.4:
        return f"({part()} ? {part()} : {part()})"
    sign = rng.choice(SIGNS)
    # Preprocessors disagree on the type of a division by zero in an arm that is not taken.
    joined = f"{part()} {sign} {rng.choice(['7', '-2', '3u']) if sign in '/%' else part()}"
    return f"({joined})" if shape < 0.7 else joined


def value(text, x=None):
    return evaluate(words(text, C), lambda name: x)


@pytest.mark.skipif(not shutil.which("cpp"), reason="needs a C preprocessor as the reference")
def test_values_are_those_of_a_real_preprocessor():
    rng = random.Random(1)
    known = {text: value(text) for text in (expression(rng, ATOMS) for _ in range(3000))}
    known = {text: number for text, number in known.items() if number is not None}
    source = "".join(
        f"#if ({text}) == {number % 2**64}u && (({text}) < 0) == {int(number < 0)}\n"
        f"agrees\n#else\n{text}\n#endif\n"
        for text, number in known.items()
    )
    done = subprocess.run(["cpp", "-P", "-w"], input=source, capture_output=True, text=True)
    assert len(known) > 1500
    assert [line for line in done.stdout.splitlines() if line] == ["agrees"] * len(known)


def test_an_answer_given_despite_an_unknown_holds_for_any_value():
    rng, decided = random.Random(2), 0
    for _ in range(3000):
        text = expression(rng, (*ATOMS, "X", "X", "X"), 3)
        if "X" in text and (answer := value(text)) is not None:
            decided += 1
            assert {value(text, x) for x in (-1, 0, 1, 900)} <= {answer, None}, text
    assert decided > 100


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 && X", 0),
        ("X || 1", 1),
        ("1 && X", None),
        ("!X", None),
        ("X ? 2 : 2", 2),
        ("0 && f(1, (2))", 0),
        ("not false and 1'000", 1),
        *(
            (bad, None)
            for bad in ("", "1 +", "(1", "1 2", "1 / 0", "09", "1.5", "1 << 64", "9" * 5000)
        ),
        ("(" * 5000 + "1" + ")" * 5000, None),
    ],
    ids=lambda given: str(given)[:20],
)
def test_unknown_is_not_false(text, expected):
    assert value(text) == expected
