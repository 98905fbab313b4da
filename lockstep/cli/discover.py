"""`lockstep discover`."""

from typing import Any

import click

from lockstep.cli import options
from lockstep.core.config import load
from lockstep.core.facts import Facts
from lockstep.core.facts.cache import user_cache
from lockstep.engine.run.project import Request, find_root, open_tree
from lockstep.output.views import discover_json, discover_text
from lockstep.semantics.gates.support.suggestions import suggested_dispatches
from lockstep.siblings.discover.cover import uncovered
from lockstep.siblings.discover.rules import without_rules
from lockstep.siblings.discover.survey import survey


@click.command("discover")
@options.tree
@options.output_format("text", "json")
@click.option("--all", "everything", is_flag=True, help="List every set, as JSON always does.")
def command(output_format: str, everything: bool, **given: Any) -> None:
    """Find sibling kernels by their names and their code.

    If the tree has rules, shows the siblings that they do not cover.
    """
    request = Request(**given)
    root, repository = find_root(request.root)
    tree = open_tree(request, root, repository)
    cache = None if request.no_cache else user_cache()
    config = load.load_named(request.config, root) if request.config else load.load_from_tree(tree)
    facts = without_rules(tree, cache, config.rules.exclude if config else ())
    discovery, pairs = survey(facts), facts.cached(suggested_dispatches)
    declared = [
        table.arms.rpartition(":")[2]
        for table in (config.rules.dispatch.values() if config else ())
    ]
    pairs = [pair for pair in pairs if pair.arms.rpartition(":")[2] not in declared]
    others = uncovered(Facts(tree, config, cache), discovery.sets) if config else None
    if output_format == "json":
        click.echo(discover_json.render(discovery, others, pairs))
    else:
        click.echo(discover_text.render(discovery, others, pairs, everything=everything))
