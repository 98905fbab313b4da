"""Put the page together. Every value is escaped; only `code` hands over markup."""

import base64
import hashlib
import zlib
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from msgspec.structs import replace

from lockstep import __version__
from lockstep.core.errors import UnreadableError
from lockstep.core.facts.workers import parallel_map
from lockstep.core.findings import count
from lockstep.engine.run.analysis import analyse
from lockstep.engine.run.project import Request
from lockstep.engine.run.selection import select
from lockstep.engine.status.history import drift_history
from lockstep.engine.status.kernels import Library, open_library
from lockstep.engine.status.model import Status
from lockstep.engine.status.survey import status_of
from lockstep.output import results as words
from lockstep.output.excerpts import place
from lockstep.output.page import commands, grids
from lockstep.output.page.code import Snippets
from lockstep.output.page.pairs import ShownPair, name_of, pair_for, shown_pairs, targets_of
from lockstep.output.page.plot import plot
from lockstep.output.page.side_by_side import side_by_side
from lockstep.output.results import Results
from lockstep.output.terminal import clip
from lockstep.output.views import status_words, support


class _PageLimits(NamedTuple):
    """What bounds the time to write a page, and its size. `None` is everything."""

    gaps: int | None
    pairs: int | None
    plots: int | None
    annotated: int | None
    """Findings after these have their places, but no source."""


_BRIEF = _PageLimits(gaps=40, pairs=32, plots=24, annotated=200)
_EVERYTHING = _PageLimits(None, None, None, None)


def status_page(request: Request, library: Library, status: Status, *, everything: bool) -> str:
    results = None
    if library.rules:
        facts = library.project.facts
        results = Results(select(analyse(library.project).outcome, facts.rules), facts)
    return _page(request, library, status, results, "matrix", everything)


def report_page(request: Request, results: Results, *, everything: bool) -> str:
    library = open_library(request)
    return _page(request, library, status_of(library), results, "findings", everything)


def _page(
    request: Request,
    library: Library,
    status: Status,
    results: Results | None,
    opens_at: Literal["matrix", "findings"],
    everything: bool,
) -> str:
    limits = _EVERYTHING if everything else _BRIEF
    facts = results.facts if results else library.project.facts
    # The page is for others, who need not know where things lie on this machine.
    rules = status.rules and Path(status.rules).name
    status = replace(status, rules=rules, tree=Path(status.tree).name)
    findings = results.outcome.findings if results else ()
    pairs = shown_pairs(replace(status, gaps=status.gaps[: limits.gaps]), findings, limits.pairs)
    features = [row for row in status.matrix if row.kind == "feature"]
    gaps = [row for row in status.matrix if row.kind == "gap"][: limits.gaps]
    environment = _environment(
        status=status,
        snippet=Snippets(facts).of,
        command=partial(commands.command, request),
        commands_for=partial(commands.commands_for, request=request),
        pair_for=partial(pair_for, pairs),
    )

    def drawn(pair: ShownPair) -> str:
        try:
            view, problem = side_by_side(facts, pair), None
        except UnreadableError as error:
            view, problem = None, str(error)
        template = environment.get_template("pair.html")
        return _packed(template.render(pair=pair, view=view, problem=problem))

    history = drift_history(library, status.sets[: limits.plots])
    script = _asset("page.js")
    page = environment.get_template("page.html").render(
        name=library.project.root.resolve().name.removesuffix(".git"),
        opens_at=opens_at,
        limits=limits,
        results=results,
        findings=findings,
        targets=[targets_of(status, finding) for finding in findings],
        problems=dict.fromkeys((*(results.outcome.problems if results else ()), *status.problems)),
        features=grids.feature_grid(status, features),
        gaps=grids.feature_grid(status, gaps),
        across=grids.kernel_grid(status, spans_targets=True),
        variants=grids.kernel_grid(status, spans_targets=False),
        pairs=list(zip(pairs, parallel_map(drawn, pairs), strict=True)),
        history=history,
        plots={name: plot(steps) for name, steps in history.steps.items() if steps},
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.strip()


def _environment(**names: Any) -> Environment:
    environment = Environment(
        loader=PackageLoader("lockstep.output.page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_readable,
    )
    environment.globals |= names | {
        "version": __version__,
        "words": words,
        "status_words": status_words,
        "support": support,
        "count": count,
        "place": place,
        "name_of": name_of,
        "others": grids.OTHERS,
    }
    environment.filters |= {"packed": _packed, "percent": "{:.0%}".format}
    return environment


def _readable(value: object) -> object:
    """Control and bidi characters are spelled out, as in every other output."""
    return clip(value, None) if type(value) is str else value


def _packed(html: str) -> str:
    """A panel that the browser unpacks when it is opened, so that loading the page parses none."""
    return base64.b64encode(zlib.compress(html.encode())).decode()


def _asset(name: str) -> Markup:
    return Markup(files(__package__).joinpath(name).read_text(encoding="utf-8"))
