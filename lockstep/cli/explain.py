"""`lockstep explain`."""

import click

from lockstep.cli import options
from lockstep.cli.printing import echo
from lockstep.engine.rules.explanations import explanation
from lockstep.engine.run.selection import RULE_NAMES, rule_names
from lockstep.output.terminal import use_colour
from lockstep.output.views import explain as manual


@click.command("explain")
@click.argument("rule", required=False, shell_complete=options.complete_rules)
@options.output_format("text", "markdown")
def command(rule: str | None, output_format: str) -> None:
    """Show a rule's manual page, or list the rules."""
    pages = list(map(explanation, rule_names([rule], "explain") if rule else RULE_NAMES))
    if output_format == "markdown":
        text = "\n".join(page.page for page in pages) if rule else manual.reference(pages)
    elif rule:
        text = "\n".join(manual.for_terminal(page, use_colour()) for page in pages)
    else:
        text = manual.index(pages, use_colour())
    echo(text.rstrip("\n"), for_people=output_format == "text")
