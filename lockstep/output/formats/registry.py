"""Every format by name. Only the one that is asked for is imported."""

from importlib import import_module

from lockstep.output.results import Results


def render(
    name: str, results: Results, *, verbose: bool = False, full: bool = False, colour: bool = False
) -> str:
    """`name` is text, json, sarif, github or markdown."""
    module = import_module(f"lockstep.output.formats.{name}")
    if name == "text":
        return str(module.render(results, verbose=verbose, full=full, colour=colour))
    if name == "json":
        return str(module.render(results.outcome))
    if name == "github":
        return str(module.render(results, verbose=verbose, full=full))
    if name == "markdown":
        return str(module.render(results))
    return str(module.render(results, verbose=verbose))
