"""What a C, C++ or CUDA file defines."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial

from tree_sitter import Node as Syntax

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.frontends.cpp import Cpp, declared_name
from lockstep.semantics.gates.frontends.directives import Directives
from lockstep.semantics.gates.frontends.lowering import path_of
from lockstep.semantics.gates.frontends.respelling import respelled
from lockstep.source.grammar import parse
from lockstep.source.languages import C

_TEST = re.compile(r"(?:GTEST_|TYPED_)?TEST(?:_[FP])?\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)")
_ENUM = re.compile(r"enum\s+(?:class\s+)?(\w+)[\s\w:]*\{([^{}();]*)\}")
_WRITE = re.compile(r"\b(\w++)\s*+(?:[-+|&]?=(?!=)|\.\s*store\b)|(?<!&)&(\w+)")
_CONTAINERS = {"declaration_list", "field_declaration_list", "template_declaration"}
_CONTAINERS |= {"linkage_specification", "type_definition", "ERROR"}


def read_cpp(directives: Directives, decide: Callable[[m.Node], bool | None]) -> m.Module:
    module, live = m.Module(directives.source), directives.live_code(decide)
    module.macros, module.unread, module.dead = directives.macros, live.dropped, live.dead
    items = _CppItems(module)
    items.cpp.regions = tuple(live.regions)
    items.read(parse(respelled(live.code, module.source), C).root_node, "", ())
    # Macros among a header's declarations can make the grammar lose what follows them.
    for name, body in _ENUM.findall(live.code):
        module.enums.setdefault(name, re.findall(r"(?:^|,)\s*([A-Za-z_]\w*)", body))
    return module


class _CppItems:
    def __init__(self, module: m.Module) -> None:
        self.module = module
        self.cpp = Cpp(module.source)

    @cached_property
    def _writes(self) -> Counter[str]:
        return Counter(a or b for a, b in _WRITE.findall(self.module.source.masked_text))

    def read(self, parent: Syntax, owner: str, scopes: tuple[str, ...]) -> None:
        for node in parent.named_children:
            name, body = self.cpp.text(node, "name"), node.child_by_field_name("body")
            if node.type == "function_definition" and (
                body or node.children[-1].type == "try_statement"
            ):
                self._function(node, owner, scopes)
            elif node.type == "namespace_definition" and body:
                self.read(body, "", (*scopes, *path_of(name).split(".")))
            elif node.type in ("struct_specifier", "class_specifier") and body:
                self.read(body, path_of(name), scopes)
            elif node.type == "enum_specifier" and body:
                name = name or self.cpp.text(parent, "declarator") or f"({len(self.module.enums)})"
                members = (self.cpp.text(member, "name") for member in body.named_children)
                self.module.enums[name] = list(filter(None, members))
            elif node.type in ("declaration", "field_declaration"):
                self._variables(node, owner)
                self.read(node, owner, scopes)
            elif node.type in _CONTAINERS:
                self.read(node, owner, scopes)
            elif node.type.endswith("statement"):
                self.module.unread.append(self.cpp.span(node))
            if node.is_error:
                self.module.unread.append(self.cpp.span(node))

    def _function(self, node: Syntax, owner: str, scopes: tuple[str, ...]) -> None:
        cpp, declarator = self.cpp, node.child_by_field_name("declarator")
        named, at = declared_name(declarator), cpp.span(node)
        if not named or not declarator:
            self.module.unread.append(at)
            return
        *qualifiers, name = path_of(cpp.text(named)).split(".")
        if qualifiers and qualifiers[-1][0].isupper():
            owner = qualifiers.pop()
        specifiers = at._replace(end=named.start_byte).code.split()
        test = _TEST.match(cpp.text(declarator))
        function = m.HostFunction(
            name=f"{test[1]}.{test[2]}" if test else name,
            at=at,
            header=cpp.span(declarator if test else named),
            lower=partial(cpp.on_lambda_expression, node),
            owner=test[1] if test else owner,
            scopes=(*scopes, *qualifiers),
            conditions=cpp.conditions(node),
            marks=tuple(specifiers),
            generics=self._generics(node),
            is_test=bool(test),
            is_private=not owner and ("static" in specifiers or "" in scopes),
        )
        self.module.functions.append(function)

    def _generics(self, function: Syntax) -> tuple[str, ...]:
        listed = self.cpp.listed(function.parent, "parameters") if function.parent else []
        declared = (parameter.child_by_field_name("declarator") for parameter in listed)
        return tuple(self.cpp.text(declared_name(declarator)) for declarator in declared)

    def _variables(self, node: Syntax, owner: str) -> None:
        cpp, at = self.cpp, self.cpp.span(node)
        for declarator in node.children_by_field_name("declarator"):
            named = declared_name(declarator)
            if not named or declarator.type == "function_declarator":
                continue
            name = m.last_part(path_of(cpp.text(named)))
            specifiers = set(re.findall(r"\w+", at._replace(end=named.start_byte).code))
            is_constant = bool(specifiers & {"const", "constexpr"})
            if node.type == "field_declaration" and "static" not in specifiers:
                continue
            if "static" in specifiers and not is_constant:
                is_constant = self._writes[name] == 1
            if "extern" not in specifiers or declarator.type == "init_declarator":
                value = partial(cpp.initial_value, node, declarator)
                constant = m.Constant(name, at, value, cpp.conditions(node), owner, not is_constant)
                self.module.constants.append(constant)
