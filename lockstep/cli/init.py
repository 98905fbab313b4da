"""`lockstep init`."""

from pathlib import Path
from typing import Any

import click

from lockstep.cli import options
from lockstep.core.config import load
from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.facts.cache import user_cache
from lockstep.core.snapshot.base import Snapshot
from lockstep.core.snapshot.folder import Folder
from lockstep.core.store import atomic
from lockstep.engine.run.found_targets import with_found_targets
from lockstep.engine.run.project import Request, find_root, open_tree
from lockstep.engine.status.activity import activity_of
from lockstep.engine.status.gap_rules import offered_rules
from lockstep.engine.status.kernels import open_library
from lockstep.engine.status.survey import gaps_of
from lockstep.output.views import init_rules, init_setup, init_targets
from lockstep.semantics.targets.build_files.proposal import proposed_targets
from lockstep.siblings.discover.proposal import matching_pack, propose
from lockstep.siblings.discover.rules import without_rules
from lockstep.siblings.discover.survey import survey

_SEE_INSTEAD = "`lockstep init --dry-run` prints what would be written"


@click.command("init")
@options.root
@options.rev
@options.no_cache
@click.option("--all", "everything", is_flag=True, help="Write every set, however long the file.")
@click.option("--dry-run", is_flag=True, help="Print the rules file, and write nothing.")
def command(everything: bool, dry_run: bool, **given: Any) -> None:
    """Write the discovered families and targets to a new lockstep.toml."""
    request = Request(**given)
    root, repository = find_root(request.root)
    tree = open_tree(request, root, repository)
    if not dry_run:
        if repository and repository.bare:
            raise LockstepError(f"{root} is a bare repository; {_SEE_INSTEAD}")
        _refuse_if_there_are_rules(Folder(root), root)
    facts = without_rules(tree, None if request.no_cache else user_cache())
    discovery = survey(facts)
    targets, database = proposed_targets(facts), _database(facts, root)
    if not (discovery.sets or targets or database):
        pack = matching_pack(facts)
        advice = (
            f"try `--config {pack[0]}`" if pack else "`lockstep discover` shows what was left out"
        )
        raise LockstepError(f"no siblings were discovered, so nothing was written; {advice}")
    library = open_library(request, with_rules=False)
    activity = activity_of(library, discovery.sets, gaps_of(library))
    proposal = propose(facts, discovery, activity, everything=everything)
    offered = offered_rules(library, proposal)
    text = init_rules.render(proposal, offered) + init_targets.render(targets, database)
    if dry_run:
        click.echo(text, nl=False)
        return
    atomic.write(root / load.RULES_FILE, text.encode(), expected=None)
    click.echo(init_targets.summary(targets, database), nl=False)
    click.echo(
        init_setup.render(
            proposal, [rule.gap.name for rule in offered], str(root / load.RULES_FILE)
        )
    )


def _database(facts: Facts, root: Path) -> str | None:
    found = with_found_targets(facts.config, facts.snapshot, root, None, ())
    return found.found_in[0] if found.rules.target else None


def _refuse_if_there_are_rules(on_disk: Snapshot, root: Path) -> None:
    file = root / load.RULES_FILE
    if file.is_symlink() or file.exists():
        raise LockstepError(f"{file} already exists; {_SEE_INSTEAD}")
    if config := load.load_from_tree(on_disk):
        raise LockstepError(
            f"{config.name} has [tool.lockstep], which a lockstep.toml would hide; {_SEE_INSTEAD}"
        )
