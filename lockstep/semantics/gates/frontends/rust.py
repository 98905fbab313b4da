"""Rust's expressions and patterns."""

from tree_sitter import Node as Syntax

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.frontends.cfg import attribute_condition, predicate
from lockstep.semantics.gates.frontends.lowering import Lowering, descend, path_of, split_commas

_SILENT = {"use_declaration", "struct_item", "enum_item", "impl_item", "type_item"}
_SILENT |= {"macro_definition", "label", "empty_statement"}


class Rust(Lowering):
    transparent = frozenset(
        {"expression_statement", "parenthesized_expression", "else_clause", "unsafe_block"}
        | {"await_expression", "type_cast_expression", "generic_function", "const_block"}
    )
    operators = {"try_expression": "?", "index_expression": "index", "let_chain": "and"}
    on_integer_literal = on_float_literal = on_negative_literal = Lowering.number
    on_string_literal = on_raw_string_literal = on_char_literal = Lowering.string
    on_binary_expression = Lowering.binary
    on_assignment_expression = on_compound_assignment_expr = Lowering.assignment
    on_if_expression = Lowering.branch
    on_return_expression = Lowering.on_return_statement

    def on_boolean_literal(self, node: Syntax) -> m.Node:
        return m.Const(self.span(node), self.text(node) == "true")

    def on_identifier(self, node: Syntax) -> m.Node:
        path = path_of(self.text(node))
        if path in ("None", "Option.None"):
            return m.Const(self.span(node), None)
        return m.Name(self.span(node), path)

    on_self = on_scoped_identifier = on_identifier

    def on_field_expression(self, node: Syntax) -> m.Node:
        return m.Field(self.span(node), self.part(node, "value"), self.text(node, "field"))

    def on_call_expression(self, node: Syntax) -> m.Node:
        passed = self.each(self.listed(node, "arguments"))
        return m.HostCall(self.span(node), self.part(node, "function"), passed)

    def on_unary_expression(self, node: Syntax) -> m.Node:
        operator = {"!": "not", "-": "-_"}.get(node.children[0].type, "*_")
        return m.Op(self.span(node), operator, self.each(node.named_children))

    def on_reference_expression(self, node: Syntax) -> m.Node:
        value = self.part(node, "value")
        is_mutable = node.named_children[0].type == "mutable_specifier"
        return m.Op(self.span(node), "&mut", [value]) if is_mutable else value

    def on_range_expression(self, node: Syntax) -> m.Node:
        at, kinds = self.span(node), [child.type for child in node.children]
        low = self.lower(node.children[0]) if node.children[0].is_named else m.Const(at, None)
        high = self.lower(node.children[-1]) if node.children[-1].is_named else m.Const(at, None)
        if "..=" in kinds:
            high = m.Op(at, "+", [high, m.Const(at, 1)])
        return m.Op(at, "range", [low, high])

    def on_tuple_expression(self, node: Syntax) -> m.Node:
        if node.child_by_field_name("length"):
            return m.Unread(self.span(node), self.each(node.named_children))
        return m.Items(self.span(node), self._attributed(node))

    on_array_expression = on_unit_expression = on_tuple_expression

    def on_struct_expression(self, node: Syntax) -> m.Node:
        fields = list[m.Node]()
        for field in self.listed(node, "body"):
            if field.type.endswith("field_initializer") and field.named_child_count:
                key = m.Const(self.span(field), self.text(field.named_children[0]))
                fields.append(m.Pair(key.at, key, self.lower(field.named_children[-1])))
        return m.Items(self.span(node), fields, path_of(self.text(node, "name")))

    def on_block(self, node: Syntax) -> m.Node:
        body = self._attributed(node)
        has_value = bool(body) and not self.text(node.named_children[-1]).endswith(";")
        if has_value:
            _chain_alternatives(body)
        return m.Block(self.span(node), body, has_value=has_value, label=self._label(node))

    def on_async_block(self, node: Syntax) -> m.Node:
        return m.Closure(self.span(node), [], self.lower(node.named_children[-1]))

    def on_let_declaration(self, node: Syntax) -> m.Node:
        at, pattern = self.span(node), self.pattern(node.child_by_field_name("pattern"))
        value = self.part(node, "value")
        if otherwise := self.optional(node, "alternative"):
            return m.If(at, m.Op(at, "not", [m.Matches(at, value, pattern)]), otherwise)
        return m.Assign(at, pattern, value)

    def on_const_item(self, node: Syntax) -> m.Node:
        at = self.span(node)
        return m.Assign(at, m.Bind(at, self.text(node, "name")), self.part(node, "value"))

    on_static_item = on_const_item

    def on_let_condition(self, node: Syntax) -> m.Node:
        pattern = self.pattern(node.child_by_field_name("pattern"))
        return m.Matches(self.span(node), self.part(node, "value"), pattern)

    def on_match_expression(self, node: Syntax) -> m.Node:
        arms = list(map(self._arm, self.listed(node, "body")))
        return m.Match(self.span(node), self.part(node, "value"), arms)

    def on_loop_expression(self, node: Syntax) -> m.Node:
        pattern = node.child_by_field_name("pattern")
        test, over = self.optional(node, "condition"), self.optional(node, "value")
        target, body = self.pattern(pattern) if pattern else None, self.part(node, "body")
        return m.Loop(self.span(node), test, target, over, body, label=self._label(node))

    on_for_expression = on_while_expression = on_loop_expression

    def on_break_expression(self, node: Syntax) -> m.Node:
        values = self.each(child for child in node.named_children if child.type != "label")
        return m.Exit(self.span(node), "break", values[0] if values else None, self._label(node))

    def on_continue_expression(self, node: Syntax) -> m.Node:
        return m.Exit(self.span(node), "continue", None, self._label(node))

    def on_closure_expression(self, node: Syntax) -> m.Closure:
        parameters = []
        for child in self.listed(node, "parameters"):
            at = self.span(child)
            if child.type == "self_parameter":
                parameters.append(m.Parameter(at, "self", m.Bind(at, "self")))
            elif child.type != "attribute_item":
                pattern = self.pattern(child.child_by_field_name("pattern") or child)
                name = pattern.name if isinstance(pattern, m.Bind) else pattern.at.brief()
                parameters.append(m.Parameter(at, name, pattern))
        return m.Closure(self.span(node), parameters, self.part(node, "body"))

    def on_function_item(self, node: Syntax) -> m.Node:
        at = self.span(node)
        return m.Assign(at, m.Bind(at, self.text(node, "name")), self.on_closure_expression(node))

    def on_macro_invocation(self, node: Syntax) -> m.Node:
        at, path = self.span(node), path_of(self.text(node, "macro"))
        tree = self.span(node.named_children[-1])
        inside, name = m.Span(self.source, tree.start + 1, tree.end - 1), m.last_part(path)
        if name == "cfg":
            return predicate(inside, at)
        if name == "matches" and len(parts := split_commas(inside)) > 1:
            return self._matches(at, parts[0], parts[1])
        lowering, root = self.fragment("fn f(){[", inside, "]}")
        array = descend(root, "array_expression")
        arguments = lowering.each(array.named_children if array else ())
        if name == "vec" and array and not array.child_by_field_name("length"):
            return m.Items(at, arguments)
        failure = m.Exit(at, "return", m.HostCall(at, m.Name(at, "Err"), []))
        if name == "ensure" and arguments:
            return m.If(at, m.Op(at, "not", arguments[:1]), failure)
        return failure if name == "bail" else m.HostCall(at, m.Name(at, path), arguments, "macro")

    def pattern(self, node: Syntax | None) -> m.Node:
        if node is None or self.depth > 150:
            return self.lower(node)
        self.depth += 1
        try:
            return self._pattern(node, self.span(node), node.named_children)
        finally:
            self.depth -= 1

    def conditions(self, attributes: list[Syntax]) -> tuple[m.Node, ...]:
        return tuple(filter(None, (attribute_condition(self.span(a)) for a in attributes)))

    def _pattern(self, node: Syntax, at: m.Span, children: list[Syntax]) -> m.Node:
        match node.type:
            case "_" | "remaining_field_pattern":
                return m.Bind(at, node.type if node.type == "_" else "..")
            case "identifier" | "shorthand_field_identifier" if not at.code[:1].isupper():
                return m.Bind(at, at.code)
            case "ref_pattern" | "mut_pattern" | "reference_pattern":
                return self.pattern(node.children[-1])
            case "captured_pattern":
                return m.Bind(at, self.text(children[0]), self.pattern(node.children[-1]))
            case "or_pattern":
                options = []
                while node.type == "or_pattern":
                    options.append(node.children[-1])
                    node = node.children[0]
                options += [node] if node.type != "|" else []
                return m.Op(at, "|", [self.pattern(option) for option in reversed(options)])
            case "range_pattern":
                return self.on_range_expression(node)
            case "tuple_pattern" | "slice_pattern" | "tuple_struct_pattern":
                parts = [self.pattern(c) for c in node.children if c.is_named or c.type == "_"]
                kind = path_of(self.text(node, "type"))
                if len(parts) == 1 and node.type == "tuple_pattern":
                    return parts[0]
                return m.Items(at, parts[bool(kind) :], kind)
            case "struct_pattern":
                fields = [self._field(c) for c in children if c.type == "field_pattern"]
                return m.Items(at, fields, path_of(self.text(node, "type")))
        return self.lower(node)

    def _field(self, node: Syntax) -> m.Node:
        at = self.span(node)
        return m.Pair(at, m.Const(at, self.text(node, "name")), self.pattern(node.children[-1]))

    def _arm(self, node: Syntax) -> m.MatchArm:
        at, head = self.span(node), node.child_by_field_name("pattern")
        if not head:
            return m.MatchArm(at, m.Unread(at, [], True), None, self.lower(node))
        guards = list(self.conditions(node.named_children[:-2]))
        guards += filter(None, [self.optional(head, "condition")])
        guard = m.Op(guards[-1].at, "and", guards) if guards else None
        return m.MatchArm(at, self.pattern(head.children[0]), guard, self.part(node, "value"))

    def _matches(self, at: m.Span, subject: m.Span, pattern: m.Span) -> m.Node:
        outer, root = self.fragment("fn f(){(", subject, ")}")
        inner, arms = self.fragment("fn f(){match x{", pattern, "=>1}}")
        found = descend(arms, "match_arm")
        if not found:
            return m.Unread(at, [])
        arm, value = inner._arm(found), outer.lower(descend(root, "parenthesized_expression"))
        test = m.Matches(at, value, arm.pattern or m.Unread(at, []))
        return m.Op(at, "and", [test, arm.guard]) if arm.guard else test

    def _attributed(self, node: Syntax) -> list[m.Node]:
        body, attributes = list[m.Node](), list[Syntax]()
        for child in node.named_children:
            if child.type == "attribute_item":
                attributes.append(child)
                continue
            if child.type not in _SILENT:
                lowered = self.lower(child)
                for condition in self.conditions(attributes):
                    at = m.Span(self.source, condition.at.start, lowered.at.end)
                    lowered = m.If(at, condition, lowered, is_compiled=True)
                body.insert(0 if child.type == "function_item" else len(body), lowered)
            attributes = []
        return body

    def _label(self, node: Syntax) -> str:
        return next((self.text(c) for c in node.named_children[:1] if c.type == "label"), "")


def _chain_alternatives(body: list[m.Node]) -> None:
    """Of several `#[cfg] { .. }` blocks that end a block, the one compiled gives its value."""

    while len(body) > 1 and isinstance(earlier := body[-2], m.If) and isinstance(body[-1], m.If):
        gives_value = isinstance(earlier.then, m.Block) and earlier.then.has_value
        if not (gives_value and earlier.is_compiled and body[-1].is_compiled):
            break
        at = earlier.at._replace(end=body[-1].at.end)
        body[-2:] = [m.If(at, earlier.test, earlier.then, body[-1], is_compiled=True)]
