"""A whole rules file."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from lockstep.core.config.changes import Changes
from lockstep.core.config.families import Family
from lockstep.core.config.features import Feature
from lockstep.core.config.hardware import Arch, Compiler, Instruction
from lockstep.core.config.host import Dispatch, Host, Parity, Proxy
from lockstep.core.config.section import Section
from lockstep.core.config.tables import Table
from lockstep.core.config.targets import Target

FORMAT_VERSION = 1

RuleName = Literal[
    "unported-change",
    "unported-feature",
    "ungated-feature",
    "stale-gate",
    "signature-drift",
    "missing-entry-point",
    "unsupported-on-target",
    "missing-include",
    "broken-link",
    "duplicate-source",
    "ungated-kernel",
    "identity-gate",
    "uncovered-variant",
    "silent-skip",
    "unvalidated-feature",
    "unknown-value",
    "unused-waiver",
    "unmatched-family",
    "uncovered-sibling",
]


class Rules(Section, frozen=True):
    """The rules that lockstep checks a tree by."""

    version: Annotated[int, Meta(description="The version of this file's format.")] = FORMAT_VERSION
    extends: Annotated[
        tuple[str, ...], Meta(description="Packs or files to build on. Tables merge by name.")
    ] = ()
    exclude: Annotated[tuple[str, ...], Meta(description="Paths that no pattern matches.")] = ()
    severity: Annotated[
        dict[RuleName, Literal["error", "warning", "note", "off"]],
        Meta(description="The severity of a rule's errors and warnings."),
    ] = {}
    compile_commands: Annotated[
        str | bool,
        Meta(
            description="A compile_commands.json to take targets from. By default one is looked"
            " for if no target is declared; `false` turns that off."
        ),
    ] = True
    changes: Changes = Changes()
    family: dict[str, Family] = {}
    feature: dict[str, Feature] = {}
    table: dict[str, Table] = {}
    target: dict[str, Target] = {}
    arch: dict[str, Arch] = {}
    compiler: dict[str, Compiler] = {}
    instruction: dict[str, Instruction] = {}
    host: Host = Host()
    proxy: dict[str, Proxy] = {}
    dispatch: dict[str, Dispatch] = {}
    parity: dict[str, Parity] = {}


class Origin(Struct, frozen=True):
    """The file that last set a table."""

    file: str
    pack: str | None = None


class Config(Struct, frozen=True):
    rules: Rules
    name: str
    """What to call the rules in a summary."""
    origins: dict[str, Origin] = {}
    """By dotted key, such as `family.prefill`."""
    is_default: bool = False
    """The tree has no rules file."""
    found_in: tuple[str, ...] = ()
    """Where the targets come from that nobody declared."""
    only_found_targets: bool = False

    def pack_of(self, key: str) -> str | None:
        return self.origins[key].pack if key in self.origins else None

    def where(self, key: str) -> str:
        """The start of a message about one table."""
        return f"{self.origins[key].file if key in self.origins else self.name}: {key}"
