import pytest

from lockstep.engine.rules.registry import CHECKS


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.module)
def test_the_registry_knows_which_checks_look_at_changes(check):
    assert check.of_changes == hasattr(check.load(), "check_change")
