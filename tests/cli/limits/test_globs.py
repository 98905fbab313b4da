from fnmatch import fnmatchcase
from random import Random

import pytest

from lockstep.core import globs
from lockstep.core.errors import LockstepError


def test_within_one_name_a_pattern_matches_as_in_the_shell():
    random = Random(0)
    for _ in range(3000):
        pattern = "".join(random.choices(["a", "b", ".", "*a", "*b.", "?", "[ab]"], k=4))
        name = "".join(random.choices("ab.", k=random.randint(3, 8)))
        assert globs.matches_any(name, [pattern]) == fnmatchcase(name, pattern), (name, pattern)


def test_many_stars_do_not_stall_and_too_many_are_refused():
    assert not globs.matches_any("a" * 250, ["*a" * 9 + "*b"])
    with pytest.raises(LockstepError, match="more than 10 wildcards"):
        globs.compiled("**/a/" * 11)


def test_only_an_ascii_name_is_a_placeholder():
    assert globs.matches_any("{n²}.py", ["{n²}.py"])
