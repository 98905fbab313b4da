"""Every check, listed by hand. A module is imported only if the rules give it work.

A module defines one or both of:

- `check(facts) -> Outcome`, about one tree. It may also define `questions(facts)`, the slow
  things that it will ask, so that those of all checks are spread over the cores together.
- `check_change(change) -> Outcome`, about a tree and its base. It runs only if the change adds
  a source file, or touches a file that some `check` read.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from lockstep.core.config.model import Rules


class Check(NamedTuple):
    module: str
    applies: Callable[[Rules], object]
    follows_moves: bool = False
    """In the base, it sees a moved member under its present path."""
    of_changes: bool = False
    """It defines `check_change`. Said here, as importing every module to look would slow a hook."""
    stands_alone: bool = False
    """It follows moves, and its `check_change` uses no answer of a `check`: it runs beside them."""
    needs_declared_target: bool = False
    """It is about how targets' folders relate, which a build's commands do not say."""
    needs_no_rules: bool = False
    """It also runs on a tree that has no rules file."""

    def load(self) -> ModuleType:
        return import_module(f"lockstep.engine.rules.{self.module}")


def _advertises(rules: Rules) -> bool:
    return any(feature.advertised for feature in rules.feature.values())


_of_folders = partial(Check, applies=lambda rules: rules.target, needs_declared_target=True)

CHECKS = (
    Check("unported_feature", lambda rules: rules.feature, follows_moves=True),
    Check("ungated_feature", _advertises, follows_moves=True),
    Check("stale_gate", _advertises, follows_moves=True),
    Check("unknown_value", lambda rules: rules.table or rules.feature, follows_moves=True),
    Check("unvalidated_feature", lambda rules: any(f.evidence for f in rules.feature.values())),
    Check("unmatched_family", lambda rules: rules.family, follows_moves=True),
    Check(
        "unported_change",
        lambda rules: rules.family or rules.changes.search,
        follows_moves=True,
        of_changes=True,
        stands_alone=True,
    ),
    Check("uncovered_sibling", lambda rules: rules.family, of_changes=True),
    _of_folders("broken_link"),
    _of_folders("missing_include"),
    _of_folders("duplicate_source", of_changes=True),
    Check("unsupported_on_target", lambda rules: rules.target),
    _of_folders("signature_drift"),
    _of_folders("missing_entry_point", of_changes=True),
    Check("ungated_kernel", lambda rules: any(t.deny or t.opt_in for t in rules.target.values())),
    Check("weak_gate", lambda rules: rules.target or rules.host.sources, needs_no_rules=True),
    Check("identity_gate", lambda rules: rules.proxy),
    Check("uncovered_variant", lambda rules: rules.dispatch),
    Check("silent_skip", lambda rules: rules.parity),
)
