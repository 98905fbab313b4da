"""What is known of one target's build of the host code, before any of it is read."""

from msgspec import Struct

from lockstep.core.facts import Facts

_DEVICE_ONLY = ("__CUDA_ARCH__", "__HIP_DEVICE_COMPILE__")


class HostBuild(Struct, frozen=True):
    """By default nothing is known."""

    flags: dict[str, bool] = {}
    """Every flag that some target sets, as `name` or `name=value`."""
    macros: dict[str, str | None] = {}
    """None for one that is not defined."""
    unset: tuple[str, ...] = ()
    """Environment variables."""

    def flag(self, name: str, value: str | None = None) -> bool | None:
        if value is None:
            return self.flags.get(name)
        if (known := self.flags.get(f"{name}={value}")) is None and name == "feature":
            return self.flags.get(value)
        return known


def tells_apart(text: str, first: HostBuild, second: HostBuild) -> bool:
    """Whether the text names anything in which two builds differ."""
    differences = (first.flags.items() ^ second.flags.items()) | (
        first.macros.items() ^ second.macros.items()
    )
    names = {name.rpartition("=")[2].lower() for name, _ in differences}
    lowered = text.lower()
    return first.unset != second.unset or any(name in lowered for name in names)


def build_of(facts: Facts, target_name: str) -> HostBuild:
    from lockstep.semantics.targets.predefined import predefined

    targets = facts.rules.target
    target = targets[target_name]
    flags = {_plain(flag): False for other in targets.values() for flag in other.cfg}
    flags |= dict.fromkeys(map(_plain, target.cfg), True)
    macros: dict[str, str | None] = {n: None for t in targets for n in predefined(facts, t)}
    macros |= dict.fromkeys(target.undefined)
    macros |= {flag.partition("=")[0]: None for flag in flags}
    macros |= {f.partition("=")[0]: f.partition("=")[2] or "1" for f in flags if flags[f]}
    macros |= predefined(facts, target_name)
    macros |= dict.fromkeys(_DEVICE_ONLY)
    return HostBuild({"test": False} | flags, macros)


def common_build(facts: Facts) -> HostBuild:
    """What all the declared targets agree on."""
    builds = [build_of(facts, target) for target in facts.rules.target]
    first, rest = builds[0] if builds else HostBuild(), builds[1:]
    return HostBuild(
        {k: v for k, v in first.flags.items() if all(b.flags.get(k) == v for b in rest)},
        {k: v for k, v in first.macros.items() if all(b.macros.get(k, "") == v for b in rest)},
    )


def _plain(flag: str) -> str:
    return flag.replace('"', "").replace(" ", "")
