"""Sets of inputs in words."""

from lockstep.core.findings import Site, some_of
from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.logic import Symbol, Test
from lockstep.semantics.gates.evaluator.values import OPPOSITES, Leaf, show
from lockstep.semantics.gates.results import Refusal
from lockstep.semantics.gates.support.claims import OTHER
from lockstep.semantics.gates.support.inputs import Naming
from lockstep.semantics.gates.support.kernel_names import kernel_names
from lockstep.semantics.gates.support.refusals import Clause, InputSet, InputSplitter
from lockstep.semantics.gates.support.runs import SupportRun

_MAX_LISTED = 4


def site_of(mention: Naming | None, function: m.HostFunction) -> Site:
    return mention.at.site((mention.function or function).symbol) if mention else function.site()


def worded(splitter: InputSplitter, found: InputSet, gate: Site) -> Refusal:
    run = splitter.run
    clauses = [_with_sizes(run, clause) for clause in found.clauses if clause.symbol.text]
    clauses = [clause for clause in clauses if run.about(clause.symbol).role != "maker"]
    found = found._replace(clauses=clauses)
    variants, sites = [], []
    for values in found.combinations():
        pairs = list(zip(clauses, values, strict=True))
        variants.append(" with ".join(_variant(splitter, *pair, len(pairs) == 1) for pair in pairs))
        admitting = run.in_gate.get(clauses[0].symbol, {}) if clauses else {}
        own = next((at for leaf, at in admitting.items() if show(leaf) == show(values[0])), None)
        sites.append(site_of(own, run.pairing.gate) if own else gate)
    return Refusal(
        " with ".join(_clause(splitter, clause) for clause in clauses),
        tuple(variants),
        tuple(sites),
        _evidence(splitter, found),
        found.kind,
        found.opaque,
        all(clause.values for clause in clauses),
    )


def _evidence(splitter: InputSplitter, found: InputSet) -> Site:
    run, arms = splitter.run, splitter.run.pairing.arms
    node, when = splitter.evidence(found) if found.kind != "idle" else (None, 0)
    if node is None or node is arms.code.body:
        return arms.site()
    label = ""
    if node in run.fetches:
        kernels = run.program.files.facts.cached(kernel_names)
        missing = (name for _, name in run.missing(kernels, "", [run.fetches[node]], when))
        label = f"no shader defines `{next(missing, 'it')}`"
    return node.at.site(run.homes.get(node, arms).symbol, label)


def _with_sizes(run: SupportRun, clause: Clause) -> Clause:
    """Where the one operation's dispatch has cases for a size, the sizes beside them stand out."""
    symbol, logic = clause.symbol, run.logic
    cases = [leaf for leaf in run.in_arms.get(symbol, ()) if isinstance(leaf, int)]
    if run.pairing.operations or len(cases) < 2 or not run.about(symbol).path:
        return clause
    named = {leaf for leaf in run.tested[symbol] if isinstance(leaf, int)}
    sizes = sorted({size + step for size in named for step in (-1, 0, 1) if size + step > 0})
    refused = logic.both(clause.condition, run.says_yes)
    return clause._replace(values=[size for size in sizes if logic.given(refused, {symbol: size})])


def _variant(splitter: InputSplitter, clause: Clause, value: Leaf, is_alone: bool) -> str:
    if not clause.values:
        return _clause(splitter, clause)
    if is_alone and not isinstance(value, int) and not splitter.run.pairing.operations:
        return _value(value)
    return f"{_name(splitter.run, clause.symbol)} = {_value(value)}"


def _clause(splitter: InputSplitter, clause: Clause) -> str:
    name, values = _name(splitter.run, clause.symbol), clause.values
    if not values:
        return _tests(name, clause.outcomes)
    others = [v for v in splitter.claims.values.get(clause.symbol, ()) if v not in values]
    if len(values) > _MAX_LISTED >= len(others) > 0:
        return f"{name} other than {', '.join(map(_value, others))}"
    return f"{name} = {some_of(list(map(_value, values)), _MAX_LISTED - 1)}"


def _tests(name: str, outcomes: list[tuple[Test, bool]]) -> str:
    if len(outcomes) > 1 and all(test.relation == "==" for test, _ in outcomes):
        return f"{name} other than {', '.join(sorted(show(t.constant) for t, _ in outcomes))}"
    return " and ".join(_test(name, *outcome) for outcome in outcomes)


def _test(name: str, test: Test, holds: bool) -> str:
    if test.relation != "true":
        return (
            f"{name} {test.relation if holds else OPPOSITES[test.relation]} {show(test.constant)}"
        )
    for relation, opposite in OPPOSITES.items():
        if f" {relation} " in name:
            return name if holds else name.replace(f" {relation} ", f" {opposite} ", 1)
    if " " in name and not name.endswith(")"):
        return f"{name} {'!=' if holds else '=='} 0"
    return name if holds else f"!{name}"


def _value(value: Leaf) -> str:
    return OTHER if OTHER in show(value) else show(value)


def _name(run: SupportRun, symbol: Symbol) -> str:
    """As the gate has it in a table of operations, and else as the dispatch has it."""
    text = symbol.text
    for alias, path in run.pairing.aliases.items() if not run.pairing.operations else ():
        own = show(next(iter(run.part(path)), None)) if path else ""
        if own and (text == own or text.startswith((f"{own}.", f"{own}["))):
            return alias + text.removeprefix(own)
    return text
