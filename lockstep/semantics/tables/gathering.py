"""Find a table's files, and name the rows that come out of them."""

import math
import posixpath
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from lockstep.core import globs
from lockstep.core.config.tables import Advertised
from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.core.facts import Facts
from lockstep.core.findings import Site
from lockstep.semantics.tables.data import KeyPath, read_data
from lockstep.semantics.tables.model import Row, Rows, why_unknown

ABSENT: Any = object()


class TableSource(NamedTuple):
    path: str
    inner: str
    """What follows `::`."""
    is_one_of_many: bool


class Gathering:
    def __init__(self, facts: Facts, name: str) -> None:
        self.facts, self.name, self.table = facts, name, facts.rules.table[name]
        self.files: list[str] = []
        self.rows: list[Row] = []
        self.values: list[Any] = []
        """Each row as the evaluator sees it."""
        self.homes: list[str] = []
        """The file that each row's table is in."""
        self.gaps: list[Site] = []
        self._taken: Counter[str] = Counter()
        self._absences: list[str] = []

    def mistake(self, key: str, message: str) -> LockstepError:
        return LockstepError(f"{self.facts.config.where(f'table.{self.name}')}.{key}: {message}")

    @property
    def is_packed(self) -> bool:
        """Packs span releases, so what they name need not exist."""
        return self.facts.config.pack_of(f"table.{self.name}") is not None

    @property
    def advertised(self) -> dict[str, Advertised]:
        """Where the table's rows offer each feature."""
        gates = {name: feature.advertised for name, feature in self.facts.rules.feature.items()}
        return {name: gate for name, gate in gates.items() if gate and gate.table == self.name}

    @property
    def needs_kernels(self) -> bool:
        return bool(self.table.kernels or self.table.python or self.advertised)

    def locate(self, source: str) -> list[TableSource]:
        pattern, _, inner = source.partition("::")
        is_glob = globs.literal_prefix(pattern) != pattern
        paths = self.facts.glob(pattern)
        if not paths and not self.is_packed:
            similar = self.facts.glob(f"**/*{posixpath.splitext(pattern)[1]}")
            hint = did_you_mean(pattern, similar)
            raise self.mistake("source", f"no file matches `{pattern}`{hint}")
        return [TableSource(path, inner, is_glob) for path in paths]

    def lacks(self, source: TableSource, word: str, known: Any) -> None:
        """A file does not hold the table. Of the files that a glob matches, one has to."""
        message = f"{source.path} has no `{source.inner}`{did_you_mean(word, map(str, known))}"
        if not source.is_one_of_many and not self.is_packed:
            raise self.mistake("source", message)
        self._absences.append(message)

    def add(self, row: Row, value: Any, home: str) -> None:
        """`row.name` is its key in the table, if it has one."""
        key = self.table.key or ("" if row.name else "name")
        named = row.get(key, ABSENT) if key else ABSENT
        if named is ABSENT or why_unknown(named):
            name = row.name or f"#{len(self.rows) + 1}"
        else:
            name, row = spell(named), replace(row, site=row.site_of(key))
        self._taken[name] += 1
        name += f" #{self._taken[name]}" if self._taken[name] > 1 else ""
        self.rows.append(replace(row, name=name, site=Site(row.site.path, row.site.line)))
        self.values.append(value)
        self.homes.append(home)

    def has_field(self, field: str) -> bool:
        """True too where there is no row to tell by."""
        return not self.rows or any(row.get(field, ABSENT) is not ABSENT for row in self.rows)

    def no_such_field(self, field: str) -> str:
        known = sorted({name for row in self.rows for name in _dotted(row.fields)})
        inner = [name for name in known if name.endswith(f".{field}")]
        hint = f"; did you mean `{inner[0]}`?" if inner else did_you_mean(field, known)
        return f"no row of table `{self.name}` has a field `{field}`{hint}"

    def finish(self) -> Rows:
        if not self.is_packed:
            if self._absences and not self.files:
                raise self.mistake("source", self._absences[0])
            if self.table.key and not self.has_field(self.table.key):
                raise self.mistake("key", self.no_such_field(self.table.key))
        return Rows(tuple(self.files), tuple(self.rows), tuple(self.gaps))


def spell(plain: Any) -> str:
    """A key or a shape, much as Python writes it."""
    return f"({', '.join(map(spell, plain))})" if isinstance(plain, list) else str(plain)


def as_fields(plain: Any) -> dict[str, Any]:
    """A row that is a list has its positions as fields, and any other has one, `value`."""
    if isinstance(plain, list):
        return {str(position): item for position, item in enumerate(plain)}
    return plain if isinstance(plain, dict) else {"value": plain}


def _dotted(fields: dict[str, Any]) -> Iterator[str]:
    for name, value in fields.items():
        yield name
        if isinstance(value, dict) and not why_unknown(value):
            yield from (f"{name}.{inner}" for inner in _dotted(value))


def data_rows(gathering: Gathering, source: TableSource) -> None:
    """Those of a TOML or JSON file."""
    path, (held, lines) = source.path, read_data(gathering.facts, source.path)
    key: KeyPath = ()
    for part in filter(None, source.inner.split(".")):
        if not isinstance(held, dict) or part not in held:
            gathering.lacks(source, part, held if isinstance(held, dict) else ())
            return
        held, key = held[part], (*key, part)
    if not isinstance(held, dict | list):
        raise gathering.mistake("source", f"{path}: `{source.inner}` is not a list or a table")
    gathering.files.append(path)
    if isinstance(held, list):
        entries = [("", (*key, position), row) for position, row in enumerate(held)]
    elif source.is_one_of_many and not source.inner:
        entries = [(path, key, held)]
    else:
        entries = [(name, (*key, name), row) for name, row in held.items()]
        if not source.inner:  # Beside the rows there may be a version or a schema.
            entries = [entry for entry in entries if isinstance(entry[2], dict)] or entries
    for name, at, value in entries:
        value = _storable(value)
        fields = as_fields(value)
        found = {field: lines.get((*at, *field.split("."))) for field in _dotted(fields)}
        places = {field: (path, line) for field, line in found.items() if line}
        gathering.add(Row(name, fields, Site(path, lines.get(at, 1)), places), value, path)


def _storable(value: Any) -> Any:
    """Dates, infinities and lone surrogates become text."""
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item) for item in value]
    if value is None or isinstance(value, int) or (type(value) is float and math.isfinite(value)):
        return value
    return str(value).encode(errors="backslashreplace").decode()
