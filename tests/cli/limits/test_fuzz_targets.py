"""A quick, seeded pass over every fuzz target, so that none of them rots."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path
from random import Random

import pytest

from benchmarks import fuzz
from lockstep.core.errors import LockstepError

TARGETS = sorted(file.stem for file in Path(fuzz.__file__).parent.glob("[a-z]*.py"))


def mutated(seed, random):
    data = bytearray(seed)
    for _ in range(random.randint(1, 3)):
        start, source = (random.randrange(len(seed)) for _ in range(2))
        data[start : start + random.randrange(8)] = seed[source : source + random.randrange(12)]
    return bytes(data)


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_or_refused(name):
    target, random, read = import_module(f"benchmarks.fuzz.{name}"), Random(0), 0
    for _ in range(150):
        with suppress(LockstepError):
            target.run(mutated(random.choice(target.SEEDS), random))
            read += 1
    assert read, "everything was refused, so nothing was exercised"
