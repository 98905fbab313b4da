"""The rows of a `[table.*]`, as plain values."""

from lockstep.config.section import as_tuple
from lockstep.facts import Facts
from lockstep.findings import Site
from lockstep.tables.model import Row, Rows


def read_table(facts: Facts, name: str) -> Rows:
    return facts.ask(_rows, name)


def _rows(facts: Facts, name: str) -> Rows:
    from lockstep.tables.data import read_data

    table, rows, files = facts.rules.table[name], [], []
    for source in as_tuple(table.source):
        pattern, _, inner = source.partition("::")
        for path in facts.glob(pattern):
            if path.endswith(".py"):
                continue
            files.append(path)
            value, lines = read_data(facts, path)
            if not inner:
                row = Row(path, value, Site(path, 1))
                rows.append(Row(str(row.get(table.key or "name", path)), value, row.site))
                continue
            held = value[inner]
            for at, fields in held.items() if isinstance(held, dict) else enumerate(held):
                site = Site(path, lines[inner, at])
                rows.append(Row(str(fields.get(table.key or "name", at)), fields, site))
    return Rows(tuple(files), tuple(rows))
