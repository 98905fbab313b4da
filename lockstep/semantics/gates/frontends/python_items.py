"""What a Python file defines."""

import re
from functools import partial

from tree_sitter import Node as Syntax

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.frontends.python import Python
from lockstep.source.grammar import parse
from lockstep.source.languages import PYTHON

_DEFINITIONS = {"function_definition", "class_definition", "decorated_definition"}
_COMPOUND = re.compile(r"block|ERROR|(?:if|try|with)_statement|(?:elif|else|except|finally)_clause")
_GLOBAL = re.compile(r"^[ \t]*global\b(.*)", re.M)


def read_python(source: m.Source) -> m.Module:
    module, root = m.Module(source), parse(source.code, PYTHON).root_node
    items = _PythonItems(module)
    items.read(root, "", ())
    items.imports(root)
    python, at = items.python, m.Span(source, 0, len(source.code))
    script = [node for node in root.named_children if node.type not in _DEFINITIONS]

    def top_level() -> m.Closure:
        return m.Closure(at, [], m.Block(at, python.each(script), scoped=False))

    module.functions.append(
        m.HostFunction(name="", at=at, header=at._replace(end=0), lower=top_level)
    )
    return module


class _PythonItems:
    def __init__(self, module: m.Module) -> None:
        self.module = module
        self.python = Python(module.source)
        self.rebound = set(re.findall(r"\w+", " ".join(_GLOBAL.findall(module.source.masked_text))))

    def read(self, parent: Syntax, owner: str, marks: tuple[str, ...]) -> None:
        assigning: dict[str, list[Syntax]] = {}
        for statement in parent.named_children:
            pending = [statement]
            for node in pending:
                if node.type in _DEFINITIONS:
                    self._definition(node, owner, marks)
                elif _COMPOUND.fullmatch(node.type):
                    self.module.unread += [self.python.span(node)] if node.is_error else []
                    pending += node.named_children
                for name in self._assigned(node):
                    if statement not in assigning.setdefault(name, [])[-1:]:
                        assigning[name].append(statement)
        for name, statements in assigning.items():
            at = self.python.span(statements[0])._replace(end=statements[-1].end_byte)
            value = partial(self._value, name, statements)
            self.module.constants.append(
                m.Constant(name, at, value, (), owner, name in self.rebound)
            )

    def imports(self, root: Syntax) -> None:
        text = self.python.text
        for found in re.finditer(r"\bimport\b", self.module.source.masked_text):
            keyword = root.descendant_for_byte_range(*found.span())
            statement = keyword.parent if keyword else None
            for name in statement.children_by_field_name("name") if statement else ():
                path, home = text(name, "name") or text(name), text(statement, "module_name")
                local = text(name, "alias") or (path if home else "")
                if local:
                    self.module.imports[local] = f"{home}.{path}".lstrip(".")

    def _definition(self, node: Syntax, owner: str, marks: tuple[str, ...]) -> None:
        python = self.python
        marks += tuple(python.text(c) for c in node.named_children if c.type == "decorator")
        node = node.child_by_field_name("definition") or node
        name, body = python.text(node, "name"), node.child_by_field_name("body")
        if node.type == "function_definition":
            function = m.HostFunction(
                name=name,
                at=python.span(node),
                header=python.span(node.child_by_field_name("name") or node),
                lower=partial(python.on_lambda, node),
                owner=owner,
                marks=marks,
                is_test=name.startswith("test") and not any("fixture" in mark for mark in marks),
                is_private=name.startswith("_") and not name.endswith("__"),
            )
            self.module.functions.append(function)
            if any(mark.endswith("property") for mark in marks):
                self.module.properties.add(name)
        elif body and re.search(r"(?:Enum|Flag)\b", python.text(node, "superclasses")):
            members = [found for child in body.named_children for found in self._assigned(child)]
            self.module.enums[name] = members
            for child in body.named_children:
                if child.type in _DEFINITIONS:
                    self._definition(child, name, marks)
        elif body:
            self.read(body, name, marks)

    def _assigned(self, node: Syntax) -> list[str]:
        if node.type != "expression_statement" or not node.named_child_count:
            return []
        assignment = node.named_children[0]
        left = self.python.text(assignment, "left")
        if "assignment" not in assignment.type:
            # `TABLE.update(..)` and the like change what the name holds.
            left = self.python.text(assignment, "function").rpartition(".")[0]
            return [left] if left.isupper() and left.isidentifier() else []
        if not assignment.child_by_field_name("right") or "." in left.partition("[")[0]:
            return []
        return re.findall(r"\w+", left.partition("[")[0])

    def _value(self, name: str, statements: list[Syntax]) -> m.Node:
        """Run the statements that assign it, then read it."""
        at = self.python.span(statements[0])
        return m.Block(at, [*self.python.each(statements), m.Name(at, name)], False, True)
