"""The rows of a `[table.*]` as plain values, and which of them offer a feature."""

from lockstep.core.config.section import as_tuple
from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.core.facts import Facts
from lockstep.semantics.tables.model import Offer, Rows, TableReading


def read_table(facts: Facts, name: str) -> Rows:
    return reading(facts, name).table


def offers(facts: Facts, feature: str) -> tuple[Offer, ...]:
    advertised = facts.rules.feature[feature].advertised
    return reading(facts, advertised.table).offers.get(feature, ()) if advertised else ()


def reading(facts: Facts, name: str) -> TableReading:
    if name not in facts.rules.table:
        raise LockstepError(f"there is no table `{name}`{did_you_mean(name, facts.rules.table)}")
    return facts.cached(_reading, name)


def _reading(facts: Facts, name: str) -> TableReading:
    from lockstep.semantics.tables.gathering import Gathering, data_rows

    table, gathering = facts.rules.table[name], Gathering(facts, name)
    sources = [found for source in as_tuple(table.source) for found in gathering.locate(source)]
    for source in sources:
        if not source.path.endswith(".py"):
            data_rows(gathering, source)
    is_python = any(source.path.endswith(".py") for source in sources)
    if not is_python and not (sources and gathering.needs_kernels):
        return TableReading(gathering.finish())
    from lockstep.semantics.tables.evaluated import evaluated_reading  # LibCST is slow to import.

    return evaluated_reading(gathering, sources)
