"""`[table.*]`, and the `advertised` key of a feature."""

import re
from typing import Annotated

from msgspec import Meta

from lockstep.core.config.section import Section, Strings, as_tuple

DATA_SUFFIXES = (".toml", ".json")
_FIELD = re.compile(r"[^.\s]+(?:\.[^.\s]+)*")


class Table(Section, frozen=True):
    """A capability table."""

    source: Annotated[
        Strings,
        Meta(
            description="Where the rows are: `FILE.py::NAME`, `FILE.toml::KEY` or `FILE.json::KEY`."
            " FILE may be a glob. Without `::KEY`, each file that a glob matches is one row."
        ),
    ]
    key: Annotated[
        str | None,
        Meta(description="The field that names a row. Default: its key, else its `name`."),
    ] = None
    kernels: Annotated[
        Strings,
        Meta(
            description="A row's kernel files: a field that holds paths,"
            " or a path with `{field}` placeholders and wildcards."
        ),
    ] = ()
    python: Annotated[
        str,
        Meta(
            description="Python that lockstep evaluates, never runs, with the names of the table's"
            " module. It may define `kernels(row)`, and the functions that `advertised.when` names."
        ),
    ] = ""

    def __post_init__(self) -> None:
        if not self.source:
            raise ValueError("`source` is empty")
        for source in as_tuple(self.source):
            file, _, name = source.partition("::")
            if file.endswith(".py") and not all(map(str.isidentifier, name.split("."))):
                raise ValueError(f"`{source}` has to name the table, as in `{file}::ROWS`")
            if not file.endswith((".py", *DATA_SUFFIXES)):
                raise ValueError(f"`{file}` in `source` is not a .py, .toml or .json file")


class Advertised(Section, frozen=True):
    """Where a table's rows offer a feature."""

    table: Annotated[str, Meta(description="The name of a `[table.*]`.")]
    field: Annotated[str, Meta(description="The field of a row, with dots for inner fields.")]
    has: Annotated[
        str | int | bool | None,
        Meta(
            description="What the field holds, or is, where the feature is offered. A name is"
            " resolved in the table's module. Default: any true value offers it."
        ),
    ] = None
    override: Annotated[
        str | None,
        Meta(description="A field of (shape, value) pairs, each replacing `field` for its shape."),
    ] = None
    shapes: Annotated[
        str | None,
        Meta(description="A field that, unless it is None, lists the only shapes that offer it."),
    ] = None
    when: Annotated[
        str | None,
        Meta(
            description="A second gate: a function of the table's `python`, given the row and the"
            " shape. The feature is offered only where it is true."
        ),
    ] = None

    def __post_init__(self) -> None:
        for key in ("field", "override", "shapes"):
            if (path := getattr(self, key)) is not None and not _FIELD.fullmatch(path):
                raise ValueError(f"`{path}` in `{key}` is not a field, such as `limits.causal`")
