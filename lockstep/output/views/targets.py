"""`lockstep targets`, as text and as JSON."""

from collections.abc import Iterator, Sequence

import msgspec

from lockstep.core.findings import count, first_of
from lockstep.output.formats.json import dumps
from lockstep.output.terminal import printable
from lockstep.semantics.targets.overview import BuildView, RouteView, TargetView

FORMAT_VERSION = 1
_LISTED = 4


def as_json(key: str, views: Sequence[TargetView | RouteView]) -> str:
    return dumps({"version": FORMAT_VERSION, key: msgspec.to_builtins(views)})


def targets_text(targets: Sequence[TargetView]) -> str:
    return "\n\n".join("\n".join(map(printable, _target(target))) for target in targets)


def routes_text(file: str, routes: Sequence[RouteView]) -> str:
    if not routes:
        return printable(f"No target builds or includes {file}.")
    return "\n\n".join("\n".join(map(printable, _route(route))) for route in routes)


def _target(target: TargetView) -> Iterator[str]:
    memory = target.shared_memory
    limit = "" if memory is None else f", {memory:,} bytes of static shared memory"
    yield f"{target.name}: {target.arch} with {target.compiler}{limit}"
    macros = (
        name if v == "1" else f"{name}={'?' if v is None else v}"
        for name, v in target.macros.items()
        if "(" not in name
    )
    yield f"  macros: {' '.join(macros)}"
    width = max((len(build.name) for build in target.builds), default=0)
    for build in target.builds:
        yield f"  {build.name:{width}}  {_build(build)}  {' '.join(build.flags)}".rstrip()
    if not target.builds:
        yield "  no sources in this tree"


def _build(build: BuildView) -> str:
    kinds = {
        "link": sum(source.real not in (None, source.path) for source in build.sources),
        "broken link": sum(source.real is None for source in build.sources),
        "shadow": sum(source.shadows is not None for source in build.sources),
        "fork": sum(source.forks is not None for source in build.sources),
    }
    among = ", ".join(count(number, kind) for kind, number in kinds.items() if number)
    return count(len(build.sources), "source") + (f" ({among})" if among else "")


def _route(route: RouteView) -> Iterator[str]:
    verb = {"source": "builds", "header": "includes", "overridden": "overrides"}[route.role]
    yield f"{route.target} {verb} {route.chain[0]}"
    yield from (f"  -> {step}" for step in route.chain[1:])
    if route.by:
        yield f"  {'from' if route.role == 'header' else 'with'}: {first_of(route.by, _LISTED)}"
    if route.builds != (route.target,):
        yield f"  in: {first_of(route.builds, _LISTED)}"
    if route.kernels:
        yield f"  kernels: {first_of(route.kernels, _LISTED)}"
