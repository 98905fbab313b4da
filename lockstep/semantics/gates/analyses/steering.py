"""Whether the outcome of a test changes what a function does, or only what it logs."""

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates import vocabulary
from lockstep.semantics.gates.evaluator.functions import is_pure
from lockstep.semantics.gates.places import users
from lockstep.semantics.gates.program import Program

_MAX_HELPER_DEPTH = 2
_MAX_PREDICATE = 400
_LATCHES = {"warned", "logged", "printed", "reported", "dumped", "diag", "once"}
_REPORTS = {"diag", "dump", "diagnose", "diagnostic", "diagnostics"}


def only_feeds_logs(program: Program, function: m.HostFunction) -> bool:
    """Whether it is a small pure helper that has callers, none of which is steered by it."""
    if not function.name or len(function.at.code) > _MAX_PREDICATE or not is_pure(function):
        return False
    writes = any(not isinstance(n.target, m.Bind) for n in function.code.find(m.Assign))
    if writes or any(map(vocabulary.gives_up, function.code.walk())):
        return False
    words, _, callers = users(program, function.name)
    uses = [
        (f, node) for f in callers for node in f.code.walk() if m.last_name(node) == function.name
    ]
    steers = (Steering(program, caller).steers(node) for caller, node in uses)
    return len(words) == 1 and bool(uses) and not any(steers)


class Steering:
    def __init__(self, program: Program, function: m.HostFunction, depth: int = 0) -> None:
        self.program, self.function, self.depth = program, function, depth
        self.nodes = list(function.code.walk())
        self.parents = {child: node for node in self.nodes for child in node.children()}
        self._following: set[str] = set()

    def steers(self, node: m.Node) -> bool:
        """Whether anything but a log depends on its value."""
        parent = self.parents.get(node)
        match parent:
            case None | m.Exit() | m.Loop():
                return True
            case m.Closure():
                return parent is self.function.code or self.steers(parent)
            case m.If() if node is parent.test:
                return self._has_effect(parent.then, parent.otherwise) or self._is_kept(parent)
            case m.Match():
                bodies = (arm.body for arm in parent.arms)
                return self._has_effect(*bodies) or self._is_kept(parent)
            case m.Assign():
                is_logged = vocabulary.only_logs(self.parents[parent])
                return not is_logged and self._variable_steers(parent.target)
            case m.Block() if not (parent.has_value and node is parent.body[-1]):
                return False
            case m.HostCall() | m.Op() if vocabulary.only_logs(parent):
                return False
            case m.HostCall() if self._is_statement(parent):
                return not self._only_reports(parent)
            case m.Op(operator="and" | "or") if self._is_statement(parent):
                calls = (part for part in parent.operands[1:] if isinstance(part, m.HostCall))
                return not all(map(self._only_reports, calls))
        return self.steers(parent)

    def _is_kept(self, choice: m.If | m.Match) -> bool:
        """Whether it picks a value that steers. A branch that ends in a log picks none."""
        return self._gives_value(choice) and self.steers(choice)

    def _gives_value(self, node: m.Node) -> bool:
        if isinstance(node, m.Block):
            return node.has_value and self._gives_value(node.body[-1])
        if isinstance(node, m.If | m.Match):
            branches = [a.body for a in node.arms] if isinstance(node, m.Match) else [node.then]
            return any(map(self._gives_value, branches))
        is_unit = isinstance(node, m.Items) and not node.items and not node.type
        is_report = isinstance(node, m.HostCall | m.Op) and self._only_reports(node)
        return not is_unit and not is_report

    def _is_statement(self, node: m.Node) -> bool:
        parent = self.parents.get(node)
        while isinstance(parent, m.Op) and parent.operator == "?":
            node, parent = parent, self.parents.get(parent)
        if isinstance(parent, m.Block):
            is_tail = parent.has_value and node is parent.body[-1]
            return not is_tail or self._is_statement(parent)
        if isinstance(parent, m.If | m.MatchArm | m.Match) and node is not next(parent.children()):
            return self._is_statement(parent)
        return isinstance(parent, m.Loop) and node is parent.body

    def _variable_steers(self, target: m.Node) -> bool:
        parts = list(target.walk())
        if not all(isinstance(part, m.Bind | m.Name | m.Items) for part in parts):
            return True
        names = [
            p.name if isinstance(p, m.Bind) else p.path
            for p in parts
            if isinstance(p, m.Bind | m.Name)
        ]
        return any(not self._is_local(name) or self._is_read_to_steer(name) for name in names)

    def _is_local(self, name: str) -> bool:
        if self.function.at.source.language.binds_by == "assignment":
            return bool(self.function.name) and f"global {name}" not in self.function.at.code
        if any(p.name == name and p.is_output for p in self.function.code.parameters):
            return False
        return any(isinstance(node, m.Bind) and node.name == name for node in self.nodes)

    def _is_read_to_steer(self, name: str) -> bool:
        if name in self._following:
            return False
        self._following.add(name)
        try:
            uses = (node for node in self.nodes if isinstance(node, m.Name) and node.path == name)
            return any(self.steers(node) for node in uses if not self._is_written(node))
        finally:
            self._following.discard(name)

    def _is_written(self, node: m.Node) -> bool:
        parent = self.parents[node]
        return isinstance(parent, m.Assign) and parent.target is node

    def _has_effect(self, *branches: m.Node | None) -> bool:
        """What a branch reads in order to log it, such as a device buffer, is no effect."""
        for branch in filter(None, branches):
            nodes = list(branch.walk())
            logs = self._logs(nodes)
            if any(self._is_effect(node, branch, logs) for node in nodes):
                return True
        return False

    def _is_effect(self, node: m.Node, branch: m.Node, logs: bool) -> bool:
        if isinstance(node, m.Exit):
            return not self._ends_case(node) and not self._leaves_only_logs(node)
        if logs and _is_latch(node):
            return False
        if isinstance(node, m.Assign):
            if isinstance(node.target, m.Bind):
                return not logs and bool(node.value.find(m.HostCall))
            return self.steers(node.value)
        is_done = isinstance(node, m.HostCall) and (
            self._is_statement(node) or node is branch is self.function.code.body
        )
        return is_done and not self._only_reports(node)

    def _ends_case(self, departure: m.Exit) -> bool:
        node: m.Node | None = departure
        while node and not isinstance(node, m.Loop):
            if isinstance(node, m.Match) and node.is_switch:
                return departure.kind == "break" and not departure.label
            node = self.parents.get(node)
        return False

    def _leaves_only_logs(self, departure: m.Exit) -> bool:
        """A bare `return` from a function that does nothing but log skips nothing else."""
        return departure.kind == "return" and not departure.value and self._does_nothing_but_log()

    def _does_nothing_but_log(self) -> bool:
        for node in self.nodes:
            if isinstance(node, m.Exit) and (node.value or node.kind == "raise"):
                return False
            if isinstance(node, m.Assign) and not isinstance(node.target, m.Bind | m.Name):
                return False
            is_done = isinstance(node, m.HostCall) and self._is_statement(node)
            if is_done and not self._only_reports(node):
                return False
        return self._logs(self.nodes) and not self._gives_value(self.function.code.body)

    def _logs(self, nodes: list[m.Node]) -> bool:
        return any(isinstance(node, m.HostCall | m.Op) and self._is_report(node) for node in nodes)

    def _is_report(self, node: m.Node) -> bool:
        name = m.last_part(m.called(node))
        return vocabulary.only_logs(node) or bool(_REPORTS & set(vocabulary.words(name)))

    def _only_reports(self, node: m.Node) -> bool:
        if self._is_report(node):
            return True
        if not isinstance(node, m.HostCall):
            return False
        name = m.called(node)
        if {"synchronize", "flush"} & set(vocabulary.words(m.last_part(name))):
            return True
        if self.depth >= _MAX_HELPER_DEPTH or node.kind != "plain" or vocabulary.is_abort(name):
            return False
        source, owner = self.function.at.source, self.function.owner
        helpers = self.program.functions(name, source, owner, False)
        helpers = helpers or self.program.functions(
            name, source, owner, isinstance(node.callee, m.Field)
        )
        return bool(helpers) and all(
            Steering(self.program, helper, self.depth + 1)._does_nothing_but_log()
            for helper in helpers
        )


def _is_latch(node: m.Node) -> bool:
    """`warned = true`, which keeps a message from being repeated."""
    if isinstance(node, m.HostCall) and isinstance(node.callee, m.Field):
        written = node.callee.owner if node.callee.name in ("store", "set", "add") else None
    else:
        written = node.target if isinstance(node, m.Assign) else None
    return bool(written and _LATCHES & set(vocabulary.words(m.dotted(written))))
