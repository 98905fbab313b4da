"""Python's expressions, statements and patterns."""

from tree_sitter import Node as Syntax

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.frontends.lowering import Lowering, path_of

_IDENTITY = {"is": "==", "is not": "!="}
_SILENT = {"pass_statement", "global_statement", "nonlocal_statement", "line_continuation"}
_SILENT |= {"import_statement", "import_from_statement", "future_import_statement"}


class Python(Lowering):
    transparent = frozenset(
        {"expression_statement", "parenthesized_expression", "await", "if_clause"}
        | {"else_clause", "finally_clause", "as_pattern_target", "interpolation"}
    )
    operators = dict.fromkeys(("list_splat", "dictionary_splat", "list_splat_pattern"), "splat")
    on_integer = on_float = Lowering.number
    on_concatenated_string = Lowering.joined_strings
    on_binary_operator = on_boolean_operator = Lowering.binary
    on_augmented_assignment = Lowering.assignment
    on_tuple = on_list = on_set = on_dictionary = on_expression_list = Lowering.items
    on_pattern_list = on_tuple_pattern = on_list_pattern = Lowering.items

    def on_string(self, node: Syntax) -> m.Node:
        parts = [child for child in node.named_children if child.type == "interpolation"]
        return m.Unread(self.span(node), self.each(parts)) if parts else self.string(node)

    def on_identifier(self, node: Syntax) -> m.Node:
        return m.Name(self.span(node), self.text(node))

    def on_attribute(self, node: Syntax) -> m.Node:
        return m.Field(self.span(node), self.part(node, "object"), self.text(node, "attribute"))

    def on_subscript(self, node: Syntax) -> m.Node:
        at, keys = self.span(node), self.each(node.children_by_field_name("subscript"))
        return m.Op(at, "index", [self.part(node, "value"), m.one_or_tuple(at, keys)])

    def on_call(self, node: Syntax) -> m.Node:
        listed = node.child_by_field_name("arguments")
        passed = listed.named_children if listed and listed.type == "argument_list" else [listed]
        return m.HostCall(
            self.span(node), self.part(node, "function"), self.each(filter(None, passed))
        )

    def on_keyword_argument(self, node: Syntax) -> m.Node:
        at = self.span(node)
        return m.Pair(at, m.Const(at, self.text(node, "name")), self.part(node, "value"))

    def on_pair(self, node: Syntax) -> m.Node:
        return m.Pair(self.span(node), self.part(node, "key"), self.part(node, "value"))

    def on_not_operator(self, node: Syntax) -> m.Node:
        return m.Op(self.span(node), "not", [self.part(node, "argument")])

    def on_unary_operator(self, node: Syntax) -> m.Node:
        return m.Op(self.span(node), f"{self.operator(node)}_", [self.part(node, "argument")])

    def on_comparison_operator(self, node: Syntax) -> m.Node:
        at, tests = self.span(node), list[m.Node]()
        operands = self.each(c for c in node.named_children if c.type not in _SILENT)
        operators = node.children_by_field_name("operators")
        for operator, left, right in zip(operators, operands, operands[1:], strict=False):
            tests.append(m.Op(at, _IDENTITY.get(operator.type, operator.type), [left, right]))
        return tests[0] if len(tests) == 1 else m.Op(at, "and", tests)

    def on_conditional_expression(self, node: Syntax) -> m.Node:
        parts = self.each(child for child in node.named_children if child.type not in _SILENT)
        if len(parts) != 3:
            return m.Unread(self.span(node), parts, is_lost=True)
        return m.If(self.span(node), parts[1], parts[0], parts[2])

    def on_list_comprehension(self, node: Syntax) -> m.Node:
        """As a call of `map` on a closure, for each `for`."""
        at, body = self.span(node), self.part(node, "body")
        for clause in reversed(node.named_children[1:]):
            if clause.type == "for_in_clause":
                each = m.Closure(at, [m.Parameter(at, "item", self.part(clause, "left"))], body)
                body = m.HostCall(at, m.Field(at, self.part(clause, "right"), "map"), [each])
            else:
                body = m.If(at, self.lower(clause), body, m.Unread(at, []))
        return body

    on_generator_expression = on_set_comprehension = on_list_comprehension
    on_dictionary_comprehension = on_list_comprehension

    def on_assignment(self, node: Syntax) -> m.Node:
        at, value = self.span(node), self.optional(node, "right")
        return m.Assign(at, self.part(node, "left"), value) if value else m.Block(at, [])

    def on_named_expression(self, node: Syntax) -> m.Node:
        return m.Assign(self.span(node), self.part(node, "name"), self.part(node, "value"))

    def on_block(self, node: Syntax) -> m.Block:
        body = self.each(child for child in node.named_children if child.type not in _SILENT)
        return m.Block(self.span(node), body, scoped=False)

    def on_if_statement(self, node: Syntax) -> m.Node:
        rest: m.Node | None = None
        for clause in reversed([node, *node.children_by_field_name("alternative")]):
            if clause.type == "else_clause":
                rest = self.part(clause, "body")
            else:
                at = self.span(clause)._replace(end=self.span(node).end)
                rest = m.If(
                    at, self.part(clause, "condition"), self.part(clause, "consequence"), rest
                )
        assert rest
        return rest

    def on_for_statement(self, node: Syntax) -> m.Node:
        test, target, over = (self.optional(node, name) for name in ("condition", "left", "right"))
        otherwise = self.optional(node, "alternative")
        return m.Loop(self.span(node), test, target, over, self.part(node, "body"), None, otherwise)

    on_while_statement = on_for_statement

    def on_with_statement(self, node: Syntax) -> m.Node:
        at, body = self.span(node), self.part(node, "body")
        items = [self.part(item, "value") for item in node.named_children[0].named_children]
        if any(m.called(item).endswith("suppress") for item in items):
            return m.Try(at, body, [m.Block(items[0].at, [])])
        return m.Block(at, [*items, body], scoped=False)

    def on_as_pattern(self, node: Syntax) -> m.Node:
        return m.Assign(self.span(node), self.part(node, "alias"), self.lower(node.children[0]))

    def on_try_statement(self, node: Syntax) -> m.Node:
        clauses = node.named_children[1:]
        handlers: list[m.Node] = [
            m.Block(self.span(clause), [self.lower(clause.named_children[-1])], scoped=False)
            for clause in clauses
            if clause.type.startswith("except") and clause.named_child_count
        ]
        ends = {c.type: self.lower(c) for c in clauses if not c.type.startswith("except")}
        body = self.part(node, "body")
        return m.Try(
            self.span(node), body, handlers, ends.get("else_clause"), ends.get("finally_clause")
        )

    def on_assert_statement(self, node: Syntax) -> m.Node:
        at = self.span(node)
        return m.HostCall(at, m.Name(at, "assert"), self.each(node.named_children[:1]))

    def on_lambda(self, node: Syntax) -> m.Closure:
        parameters = []
        for child in self.listed(node, "parameters"):
            if child.named_child_count or child.type == "identifier":
                at, name = self.span(child), self.text(next(iter(child.named_children), child))
                name = f"*{name}" if "splat" in child.type else name
                default = self.optional(child, "value")
                parameters.append(m.Parameter(at, name, m.Bind(at, name.lstrip("*")), default))
        return m.Closure(self.span(node), parameters, self.part(node, "body"))

    def on_function_definition(self, node: Syntax) -> m.Node:
        at = self.span(node)
        return m.Assign(at, m.Name(at, self.text(node, "name")), self.on_lambda(node))

    def on_decorated_definition(self, node: Syntax) -> m.Node:
        return self.part(node, "definition")

    def on_match_statement(self, node: Syntax) -> m.Node:
        at, arms = self.span(node), []
        for clause in self.listed(node, "body"):
            parts = [self._pattern(c) for c in clause.named_children if c.type == "case_pattern"]
            pattern = m.one_or_tuple(self.span(clause), parts)
            guard, then = self.optional(clause, "guard"), self.part(clause, "consequence")
            arms.append(m.MatchArm(self.span(clause), pattern, guard, then))
        subjects = self.each(node.children_by_field_name("subject"))
        return m.Match(at, m.one_or_tuple(at, subjects), arms)

    def _pattern(self, node: Syntax) -> m.Node:
        at, children = self.span(node), node.named_children
        parts = [child for child in node.children if child.is_named or child.type == "_"]
        match node.type:
            case "_" | "splat_pattern":
                return m.Bind(at, "_" if node.type == "_" else "..")
            case "case_pattern" if parts:
                return self._pattern(parts[0])
            case "dotted_name":
                return m.Name(at, path_of(at.code)) if "." in at.code else m.Bind(at, at.code)
            case "union_pattern":
                return m.Op(at, "|", [self._pattern(part) for part in parts])
            case "as_pattern":
                return m.Bind(at, self.text(children[-1]), self._pattern(children[0]))
            case "tuple_pattern" if len(parts) == 1 and "," not in at.code:
                return self._pattern(parts[0])
            case "list_pattern" | "tuple_pattern":
                return m.Items(at, [self._pattern(part) for part in parts])
            case "class_pattern":
                fields = [self._pattern(part) for part in parts[1:]]
                return m.Items(at, fields, path_of(self.text(children[0])))
            case "keyword_pattern":
                return m.Pair(at, m.Const(at, self.text(children[0])), self._pattern(parts[-1]))
            case "integer" | "float" if node.prev_sibling and node.prev_sibling.type == "-":
                return m.Op(at, "-_", [self.lower(node)])
        return self.lower(node)
