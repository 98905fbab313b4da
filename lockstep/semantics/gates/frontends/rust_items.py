"""What a Rust file defines."""

import re
from functools import partial

from tree_sitter import Node as Syntax

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.frontends.lowering import path_of
from lockstep.semantics.gates.frontends.rust import Rust
from lockstep.source.grammar import parse
from lockstep.source.languages import RUST

_TEST = re.compile(r"#\[\s*(?:\w+::)*(?:test|rstest|test_case|bench)\b")


def read_rust(source: m.Source) -> m.Module:
    module = m.Module(source)
    _RustItems(module).read(parse(source.code, RUST).root_node, (), "", ())
    return module


class _RustItems:
    def __init__(self, module: m.Module) -> None:
        self.module = module
        self.rust = Rust(module.source)

    def read(
        self, parent: Syntax, outer: tuple[m.Node, ...], owner: str, scopes: tuple[str, ...]
    ) -> None:
        rust, attributes = self.rust, list[Syntax]()
        for node in parent.named_children:
            if node.type == "inner_attribute_item":
                outer += rust.conditions([node])
            elif node.type == "attribute_item":
                attributes.append(node)
            else:
                marks = tuple(map(rust.text, attributes))
                self._item(node, outer + rust.conditions(attributes), owner, scopes, marks)
                attributes = []

    def _item(
        self,
        node: Syntax,
        conditions: tuple[m.Node, ...],
        owner: str,
        scopes: tuple[str, ...],
        marks: tuple[str, ...],
    ) -> None:
        rust, module = self.rust, self.module
        at, name, body = rust.span(node), rust.text(node, "name"), node.child_by_field_name("body")
        match node.type:
            case "function_item":
                named = node.child_by_field_name("name") or node
                function = m.HostFunction(
                    name=rust.text(named),
                    at=at,
                    header=rust.span(named),
                    lower=partial(rust.on_closure_expression, node),
                    owner=owner,
                    scopes=scopes,
                    conditions=conditions,
                    marks=marks,
                    is_test=any(map(_TEST.match, marks)),
                    is_private=not owner and node.children[0].type != "visibility_modifier",
                )
                module.functions.append(function)
            case "mod_item" if body:
                self.read(body, conditions, "", (*scopes, name))
            case "mod_item":
                module.submodules[name] = conditions
            case "impl_item" | "trait_item" if body:
                owner = name or m.last_part(path_of(rust.text(node, "type")))
                self.read(body, conditions, owner, scopes)
            case "const_item" | "static_item":
                mutable = any(child.type == "mutable_specifier" for child in node.children)
                value = partial(rust.part, node, "value")
                module.constants.append(m.Constant(name, at, value, conditions, owner, mutable))
            case "enum_item" if body:
                variants = (rust.text(variant, "name") for variant in body.named_children)
                module.enums[name] = list(filter(None, variants))
            case "macro_definition":
                for rule in node.named_children[1:]:
                    left, right = rust.text(rule, "left")[1:-1], rust.text(rule, "right")[1:-1]
                    module.macros.append(m.Macro(name, at, left, right, conditions))
            case "use_declaration":
                self._use(node.child_by_field_name("argument"), "")
            case "ERROR" | "macro_invocation" | "expression_statement":
                module.unread.append(at)

    def _use(self, node: Syntax | None, prefix: str) -> None:
        if node is None:
            return
        stem = ".".join(filter(None, (prefix, path_of(self.rust.text(node, "path")))))
        if node.type == "use_list":
            for child in node.named_children:
                self._use(child, prefix)
        elif node.type == "scoped_use_list":
            self._use(node.child_by_field_name("list"), stem)
        elif node.type == "use_as_clause":
            self.module.imports[self.rust.text(node, "alias")] = stem
        elif node.type in ("identifier", "scoped_identifier"):
            path = ".".join(filter(None, (prefix, path_of(self.rust.text(node)))))
            self.module.imports[m.last_part(path)] = path
