"""The expressions and statements of C, C++ and CUDA."""

import re
from typing import NamedTuple

from tree_sitter import Node as Syntax

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.frontends.lowering import Lowering, path_of

_NAMES = {"identifier", "field_identifier", "qualified_identifier", "destructor_name"}
_NAMES |= {"operator_name", "structured_binding_declarator"}
_SILENT = {"type_definition", "alias_declaration", "using_declaration", "struct_specifier"}
_SILENT |= {"enum_specifier", "attribute_declaration", "namespace_alias_definition"}
_CONSTANTS = {"std.nullopt": None, "nil": None, "YES": True, "NO": False}
_SCALAR = re.compile(r"(?:std::)?(?:auto|bool|char|int|unsigned.*|\w+_t|string(?:_view)?)")


class Region(NamedTuple):
    """Text that is compiled only if `test` holds, which rules out the earlier branches too."""

    start: int
    end: int
    test: m.Node


class Cpp(Lowering):
    transparent = frozenset(
        {"parenthesized_expression", "else_clause", "init_statement", "user_defined_literal"}
        | {"type_descriptor"}
    )
    regions: tuple[Region, ...] = ()
    on_number_literal = Lowering.number
    on_string_literal = on_char_literal = Lowering.string
    on_concatenated_string = Lowering.joined_strings
    on_initializer_list = Lowering.items
    on_assignment_expression = Lowering.assignment
    on_conditional_expression = Lowering.branch

    def conditions(self, node: Syntax, within: Syntax | None = None) -> tuple[m.Node, ...]:
        """The `#if`s around a node that are not around `within` too."""
        start, outer = node.start_byte, within.start_byte if within else -1
        return tuple(r.test for r in self.regions if outer < r.start <= start < r.end)

    def on_binary_expression(self, node: Syntax) -> m.Node:
        """In a build that lacks an operand of `&&` or `||`, the others decide."""
        whole = self.binary(node)
        if not isinstance(whole, m.Op) or whole.operator not in ("and", "or"):
            return whole
        for position, operand in enumerate(whole.operands):
            at = operand.at
            for start, end, test in self.regions:
                if start <= at.start < end and not start <= whole.at.start < whole.at.end <= end:
                    lacking = m.Const(at, whole.operator == "and")
                    whole.operands[position] = m.If(at, test, whole.operands[position], lacking)
        return whole

    def on_if_statement(self, node: Syntax) -> m.Node:
        """A chain of `else if` costs no depth. Each link may stand under an `#if` of its own."""
        links, clause = [node], node.child_by_field_name("alternative")
        while clause and [child.type for child in clause.named_children] == ["if_statement"]:
            links.append(clause.named_children[0])
            clause = links[-1].child_by_field_name("alternative")
        rest = self.lower(clause) if clause else None
        for link in reversed(links):
            test = self.part(link, "condition")
            if compiled := self.conditions(link, node):
                test = m.Op(test.at, "and", [*compiled, test])
            rest = m.If(self.span(link), test, self.part(link, "consequence"), rest)
        assert rest
        return rest

    def on_identifier(self, node: Syntax) -> m.Node:
        at, path = self.span(node), path_of(self.text(node))
        if path in _CONSTANTS:
            return m.Const(at, _CONSTANTS[path])
        return m.Name(at, "self" if path == "this" else path)

    on_qualified_identifier = on_template_function = on_this = on_type_identifier = on_identifier
    on_primitive_type = on_identifier

    def on_field_expression(self, node: Syntax) -> m.Node:
        name = m.last_part(path_of(self.text(node, "field")))
        return m.Field(self.span(node), self.part(node, "argument"), name)

    def on_call_expression(self, node: Syntax) -> m.Node:
        arguments = list(map(self._argument, self.listed(node, "arguments")))
        is_launch = any(child.type == "kernel_call_syntax" for child in node.named_children)
        callee, named = self.part(node, "function"), node.child_by_field_name("function")
        while named and named.type == "qualified_identifier":
            named = named.child_by_field_name("name")
        if is_launch:
            return m.HostCall(self.span(node), callee, arguments, "launch")
        if not named or named.type != "template_function":
            return m.HostCall(self.span(node), callee, arguments)
        generics = self.each(named.named_children[-1].named_children)
        return m.HostCall(self.span(node), callee, arguments, generics=generics)

    def on_unary_expression(self, node: Syntax) -> m.Node:
        spelled = self.operator(node)
        operator = {"not": "not", "&": "&mut"}.get(spelled, f"{spelled}_")
        return m.Op(self.span(node), operator, [self.part(node, "argument")])

    on_pointer_expression = on_unary_expression

    def on_cast_expression(self, node: Syntax) -> m.Node:
        return self.part(node, "value")

    def on_compound_literal_expression(self, node: Syntax) -> m.Node:
        return self._initial(node, node.child_by_field_name("value"))

    def on_subscript_expression(self, node: Syntax) -> m.Node:
        indices = node.child_by_field_name("indices")
        key = (indices and self.first(indices)) or m.Unread(self.span(node), [])
        return m.Op(self.span(node), "index", [self.part(node, "argument"), key])

    def on_initializer_pair(self, node: Syntax) -> m.Node:
        at = self.span(node)
        key: m.Node = m.Const(at, path_of(self.text(node, "designator")))
        if (designator := node.named_children[0]).type == "subscript_designator":
            key = self.first(designator) or key
        return m.Pair(at, key, self.part(node, "value"))

    def on_update_expression(self, node: Syntax) -> m.Node:
        at, target = self.span(node), self.part(node, "argument")
        return m.Assign(at, target, m.Op(at, self.operator(node)[0], [target, m.Const(at, 1)]))

    def on_comma_expression(self, node: Syntax) -> m.Node:
        return m.Block(self.span(node), self.each(node.named_children), False, True)

    on_condition_clause = on_comma_expression

    def on_expression_statement(self, node: Syntax) -> m.Node:
        parts = self.each(node.named_children)
        return parts[0] if len(parts) == 1 else m.Block(self.span(node), parts, scoped=False)

    def on_declaration(self, node: Syntax) -> m.Node:
        at, body = self.span(node), list[m.Node]()
        for declarator in node.children_by_field_name("declarator"):
            target = _bound(at, self.text(declared_name(declarator)))
            body.append(m.Assign(at, target, self.initial_value(node, declarator)))
        return body[0] if len(body) == 1 else m.Block(at, body, scoped=False)

    def initial_value(self, declaration: Syntax, declarator: Syntax) -> m.Node:
        value = (
            declarator.child_by_field_name("value")
            or declaration.child_by_field_name("value")
            or declaration.child_by_field_name("default_value")
        )
        if declarator.type == "function_declarator":
            # `Type name(variable);` reads as a prototype.
            inside = self.text(declarator, "parameters")[1:-1].strip()
            if inside.isidentifier() and _SCALAR.fullmatch(self.text(declaration, "type")):
                return m.Name(self.span(declarator), inside)
        if value is None:
            return m.Unread(self.span(declarator), [])
        is_array = "[" in self.text(declarator, "declarator")
        return self.lower(value) if is_array else self._initial(declaration, value)

    def on_compound_statement(self, node: Syntax) -> m.Node:
        return m.Block(self.span(node), self._statements(node.named_children, node))

    def on_switch_statement(self, node: Syntax) -> m.Node:
        arms = list[m.MatchArm]()
        for case in self.listed(node, "body"):
            at, label = self.span(case), case.child_by_field_name("value")
            if case.type != "case_statement":
                # A macro that writes a case, or a statement before the first one.
                arms.append(m.MatchArm(at, m.Unread(at, []), None, self.lower(case)))
                continue
            tests = list(self.conditions(case, node))
            statements = self._statements(case.named_children[bool(label) :], node)
            pattern, guard = self.optional(case, "value"), m.Op(at, "and", tests) if tests else None
            arms.append(m.MatchArm(at, pattern, guard, m.Block(at, statements, scoped=False)))
        return m.Match(self.span(node), self.part(node, "condition"), arms, is_switch=True)

    def on_while_statement(self, node: Syntax) -> m.Node:
        at, test, body = self.span(node), self.optional(node, "condition"), self.part(node, "body")
        loop = m.Loop(at, test, None, None, body, self.optional(node, "update"))
        start = self.optional(node, "initializer")
        return m.Block(at, [start, loop]) if start else loop

    on_for_statement = on_while_statement

    def on_do_statement(self, node: Syntax) -> m.Node:
        at, test = self.span(node), self.part(node, "condition")
        stop = m.If(test.at, m.Op(test.at, "not", [test]), m.Exit(test.at, "break"))
        return m.Loop(at, None, None, None, self.part(node, "body"), stop)

    def on_for_range_loop(self, node: Syntax) -> m.Node:
        at = self.span(node)
        target = _bound(at, self.text(node, "declarator"))
        return m.Loop(at, None, target, self.part(node, "right"), self.part(node, "body"))

    def on_try_statement(self, node: Syntax) -> m.Node:
        clauses = [child for child in node.named_children if child.type == "catch_clause"]
        handlers: list[m.Node] = [m.Block(self.span(c), [self.part(c, "body")]) for c in clauses]
        return m.Try(self.span(node), self.part(node, "body"), handlers)

    def on_goto_statement(self, node: Syntax) -> m.Node:
        return m.Exit(self.span(node), "break", None, self.text(node, "label"))

    def on_labeled_statement(self, node: Syntax) -> m.Node:
        return self.lower(node.named_children[-1])

    on_attributed_statement = on_labeled_statement

    def on_lambda_expression(self, node: Syntax) -> m.Closure:
        declarator, parameters = node.child_by_field_name("declarator"), []
        while declarator and not declarator.child_by_field_name("parameters"):
            declarator = _inner(declarator)
        for child in self.listed(declarator, "parameters") if declarator else ():
            at, name = self.span(child), self.text(declared_name(child)) or "_"
            is_output = "&" in at.code and not re.search(r"\bconst\b", at.code)
            default = self.optional(child, "default_value")
            if at.code != "void":
                parameters.append(m.Parameter(at, name, m.Bind(at, name), default, is_output))
        # The grammar gives `void f() try { .. }` no body.
        tried = (self.lower(child) for child in node.children if child.type == "try_statement")
        return m.Closure(self.span(node), parameters, next(tried, None) or self.part(node, "body"))

    def _argument(self, node: Syntax) -> m.Node:
        lowered = self.lower(node)
        return m.Closure(lowered.at, [], lowered) if isinstance(lowered, m.Block) else lowered

    def _initial(self, typed: Syntax, value: Syntax | None) -> m.Node:
        if value is None or value.type not in ("argument_list", "initializer_list"):
            return self.lower(value)
        at, kind = self.span(value), self.text(typed, "type")
        if value.named_child_count == 1 and _SCALAR.fullmatch(kind):
            return self.lower(value.named_children[0])
        if value.type == "argument_list":
            return m.HostCall(at, m.Name(at, path_of(kind)), self.each(value.named_children))
        items = self.each(value.named_children)
        if "map" in kind:
            rows = [row for row in items if isinstance(row, m.Items) and len(row.items) == 2]
            items = [m.Pair(row.at, row.items[0], row.items[1]) for row in rows] or items
        return m.Items(at, items)

    def _statements(self, nodes: list[Syntax], within: Syntax) -> list[m.Node]:
        body = list[m.Node]()
        for node in nodes:
            if node.type in _SILENT:
                continue
            if node.type == "labeled_statement" and body:
                # A forward `goto` leaves the block that ends at its label.
                at = body[0].at._replace(end=body[-1].at.end)
                body = [m.Block(at, body, scoped=False, label=self.text(node, "label"))]
            lowered = self.lower(node)
            for condition in self.conditions(node, within):
                lowered = m.If(lowered.at, condition, lowered, is_compiled=True)
            body.append(lowered)
        return body


def _bound(at: m.Span, names: str) -> m.Node:
    return m.one_or_tuple(at, [m.Bind(at, word) for word in re.findall(r"\w+", names)])


def declared_name(declarator: Syntax | None) -> Syntax | None:
    while declarator and declarator.type not in _NAMES:
        declarator = _inner(declarator)
    return declarator


def _inner(node: Syntax) -> Syntax | None:
    inner = node.child_by_field_name("declarator") or node.child_by_field_name("name")
    is_wrapper = node.type in ("reference_declarator", "parenthesized_declarator")
    return inner or (node.named_children[-1] if is_wrapper and node.named_child_count else None)
