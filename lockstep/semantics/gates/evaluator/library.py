"""The parts of the three standard libraries that conditions are made of."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator import options
from lockstep.semantics.gates.evaluator.functions import run_closure
from lockstep.semantics.gates.evaluator.logic import ALWAYS, NEVER, Symbol
from lockstep.semantics.gates.evaluator.names import ENVIRONMENT, element, read_field, variable
from lockstep.semantics.gates.evaluator.state import Invocation, State
from lockstep.semantics.gates.evaluator.values import (
    END,
    ERROR,
    Compound,
    Interval,
    Lambda,
    Leaf,
    Tag,
    Value,
    is_scalar,
    items_of,
    just,
    show,
    some,
)
from lockstep.source.languages import PYTHON, RUST, C

MAP_READS = {"get", "at", "count", "find", "keys"}
_GETENV = ("getenv", "env.var", "env.var_os", "secure_getenv", "option_env")
_METHODS = {
    *("as_str", "as_deref", "as_ref", "as_slice", "as_bytes", "ok", "into", "clone", "cloned"),
    *("to_string", "to_owned", "to_vec", "to_string_lossy", "copied", "borrow", "deref", "c_str"),
    *("iter", "into_iter", "keys", "map_err", "context", "with_context", "ok_or", "ok_or_else"),
}
_CONSTRUCTORS = ("String.from", "Box.new", "Arc.new", "HashSet.from")
_SAME = {
    *_METHODS,
    *("begin", "cbegin", "string", "string_view", "str", "move", "forward", "static_cast"),
    *("reinterpret_cast", "const_cast", "frozenset", "set", "tuple", "list", "sorted"),
    *("likely", "unlikely", "__builtin_expect"),
}
_DEFERRED = {"get_or_init", "LazyLock.new", "Lazy.new"}


def _spellings(*entries: tuple[str, Callable[..., Any]]) -> dict[str, Callable[..., Any]]:
    return {name: function for names, function in entries for name in names.split()}


_TEXT = _spellings(
    ("lower casefold to_lowercase to_ascii_lowercase", str.lower),
    ("upper to_uppercase to_ascii_uppercase", str.upper),
    ("strip trim", str.strip),
    ("replace", str.replace),
)
_TEXT_TESTS = _spellings(
    ("startswith starts_with", str.startswith),
    ("endswith ends_with", str.endswith),
    ("strstr", lambda text, part: part in text or None),
    ("strncmp", lambda a, b, length: int(a[:length] != b[:length])),
    ("find", str.find),
    ("rfind", str.rfind),
)
_NUMERIC = _spellings(
    ("int atoi atol stoi stol strtol strtoul", lambda number, *_: int(number or 0)),
    ("len size length strlen", len),
    ("is_empty empty", lambda sized: not len(sized)),
    ("abs fabs", abs),
    ("min", min),
    ("max", max),
    ("float", float),
    ("div_ceil", lambda a, b: -(-a // b)),
    ("is_multiple_of", lambda a, b: a % b == 0),
)
_ACCESSORS = {
    *("count", "numel", "dim", "ndim", "shape", "sizes", "stride", "rows", "cols", "width"),
    *("height", "dtype", "scalar_type", "element_size", "is_contiguous", "is_cuda", "is_cpu"),
    *("item", "data", "data_ptr", "as_ptr", "is_null", "defined", "first", "last", "front"),
    *("back", "load", "get", "is_power_of_two", "is_nan", "isnan", "is_finite", "isfinite"),
    *("isinstance", "hasattr", "pow", "saturating_sub", "next_multiple_of", "bit_length"),
    *("isdigit", "lock", "read", "any", "all"),
}


def built_in(state: State, call: Invocation) -> Value | None:
    name, operands = m.last_part(call.name), call.operands
    if call.receiver is None and (made := _constructed(state, call, name)) is not None:
        return made
    if name in ("end", "cend") and len(operands) == 1:
        return just(END)
    if not operands or _is_own(state, call, name) or not _may_be_standard(call, name):
        return None
    is_same = name in (_METHODS if call.receiver is not None and call.arguments else _SAME)
    if is_same or call.name.endswith(_CONSTRUCTORS):
        return operands[0]
    closure = next((leaf for leaf in operands[-1] if isinstance(leaf, Lambda)), None)
    if closure and (name in _DEFERRED or ".".join(call.name.split(".")[-2:]) in _DEFERRED):
        return run_closure(state, closure, [], call.node)
    for meaning in (options.method, _comparison, _search, _computed):
        if (value := meaning(state, call, name, operands)) is not None:
            return value
    return None


def accessor(state: State, call: Invocation) -> Value | None:
    """A well-known way to look at a value gives a value that is just as free."""
    name, operands = m.last_part(call.name), call.operands
    takes_closure = any(isinstance(leaf, Lambda) for operand in operands for leaf in operand)
    if name not in _ACCESSORS or not operands or takes_closure:
        return None
    if call.receiver is None and name not in ("isinstance", "hasattr", "isnan", "isfinite", "pow"):
        return None
    operands = operands[:1] if name in ("isinstance", "load") else operands
    spelled = "".join(call.node.at.code.split()) if name == "isinstance" else name
    return state.apply(
        lambda *leaves: state.derive(call_text(call, leaves), spelled, *leaves, name=name),
        *operands,
    )


def _may_be_standard(call: Invocation, name: str) -> bool:
    """`policy::ok(x)` is not `x.ok()`."""
    if call.receiver is not None:
        return True
    if call.name.removeprefix("std.") != name:
        return call.name.endswith((*_CONSTRUCTORS, *_DEFERRED)) or call.name.startswith("std.")
    return name not in _METHODS and (call.node.language is not RUST or name in _NUMERIC)


def _is_own(state: State, call: Invocation, name: str) -> bool:
    """A function of the same file wins over the built-in one of its name."""
    functions = state.program.module(call.node.at.source.path).functions
    if call.receiver is None:
        return call.name == name and any(f.name == name and not f.owner for f in functions)
    is_object = all(isinstance(leaf, Symbol) and not leaf.is_variable for leaf in call.receiver)
    return is_object and any(f.name == name and f.owner for f in functions)


def _constructed(state: State, call: Invocation, name: str) -> Value | None:
    node, arguments, language = call.node, call.arguments, call.node.language
    if f".{call.name}".endswith(tuple(f".{getter}" for getter in _GETENV)) and arguments:
        found = state.apply(lambda leaf: variable(state, leaf), arguments[0])
        default = arguments[1] if len(arguments) > 1 else call.keywords.get("default")
        return state.select(state.absent(found), default, found) if default else found
    if name in ("Some", "Ok") and len(arguments) == 1:
        return some(arguments[0])
    if call.name == "String.new":
        return just("")
    if name == "Err":
        return just(ERROR)
    if name == "bool" and len(arguments) == 1:
        return state.boolean(state.truth(arguments[0]))
    if call.name == "range" and 0 < len(arguments) < 3:
        return state.apply(lambda *ends: just(Interval(*ends)), *[just(0), *arguments][-2:])
    if call.name == "getattr" and len(arguments) > 1:

        def field(key: Leaf) -> Value:
            is_known = isinstance(key, str)
            return (
                read_field(state, arguments[0], str(key), node) if is_known else state.opaque(node)
            )

        return state.apply(field, arguments[1])
    if call.name.endswith(("AtomicBool.new", "AtomicUsize.new", "AtomicU32.new", "AtomicU8.new")):
        return state.unknown("an atomic variable", "free")
    if language is PYTHON and call.keywords and not arguments and _is_record(state, call):
        return just(Compound([*call.keywords.values()], [*map(just, call.keywords)], name))
    if language is RUST and name[:1].isupper() and call.node.kind == "plain" and arguments:
        return just(Compound(arguments, type=name))
    return None


def _is_record(state: State, call: Invocation) -> bool:
    """A class of the same file that keeps its fields as they are given, as a dataclass does."""
    name = state.owner if m.dotted(call.node.callee) == "cls" else call.name
    code = call.node.at.source.code
    return f"\nclass {name}:" in code and "init__" not in code


def _comparison(state: State, call: Invocation, name: str, operands: list[Value]) -> Value | None:
    if name == "compare" and len(operands) == 4:
        state.equal(operands[0], operands[3])  # Of a part only, but a test all the same.
    if len(operands) != 2:
        return None
    if name in ("eq", "equals", "eq_ignore_ascii_case"):
        return state.boolean(state.equal(*operands))
    if name in ("ne", "strcmp", "strcasecmp", "compare"):
        return state.boolean(state.logic.negate(state.equal(*operands)))
    is_count = name == "count" and call.node.language is not RUST
    if name in ("contains", "contains_key") or is_count:
        return state.boolean(state.contains(*operands))
    return None


def _search(state: State, call: Invocation, name: str, operands: list[Value]) -> Value | None:
    language, first = call.node.language, operands[0]
    is_map = all(isinstance(leaf, Compound) or leaf == ENVIRONMENT for leaf in first)
    is_key = len(operands) > 1 and all(isinstance(leaf, str) for leaf in operands[1])
    if name == "get" and len(operands) > 1 and (is_map or (is_key and language is PYTHON)):
        default = operands[2] if len(operands) > 2 else call.keywords.get("default", just(None))
        return element(state, first, operands[1], lambda _: default)
    if name == "at" and len(operands) == 2:
        return subscript(state, first, operands[1], call.node)
    if name in ("find", "count") and language is C and len(operands) in (2, 3):
        key = operands[-1] if call.receiver is None else operands[1]
        found = state.contains(first, key)
        if name == "count":
            return state.boolean(found)
        hit = Compound([element(state, first, key, lambda _: {})], [just("second")])
        return state.select(found, just(hit if is_map else 0), just(END))
    if name == "map" and language is PYTHON and len(first) == 1:
        return _comprehension(state, call, next(iter(first)), next(iter(operands[-1]), None))
    if name in ("any", "all", "any_of", "all_of") and len(first) == 1:
        return _quantified(state, call, name.startswith("any"), operands)
    return None


def subscript(state: State, owner: Value, key: Value, node: m.Node) -> Value:
    """`owner[key]`, which raises if there is no such key."""

    def refuse(missing: int) -> Value:
        if len(owner) == 1:
            state.require(state.logic.negate(missing), node)
        return {}

    return element(state, owner, key, refuse)


def _comprehension(state: State, call: Invocation, over: Leaf, each: Leaf) -> Value | None:
    """One with no filter, over a few known items."""
    if not isinstance(over, Compound) or not isinstance(each, Lambda) or len(over.values) > 16:
        return None
    if not over.values or each.code.at != call.node.at or each.code.body.at == call.node.at:
        return None
    items = [run_closure(state, each, [item], call.node) for item in over.keys or over.values]
    return None if isinstance(each.code.body, m.Pair) else just(Compound(items))


def _quantified(
    state: State, call: Invocation, is_any: bool, operands: list[Value]
) -> Value | None:
    group, test = next(iter(operands[0])), next(iter(operands[-1]), None)
    if not isinstance(group, Compound):
        return None
    result = NEVER if is_any else ALWAYS
    for item in group.values:
        value = run_closure(state, test, [item], call.node) if isinstance(test, Lambda) else item
        result = (state.logic.either if is_any else state.logic.both)(result, state.truth(value))
    return state.boolean(result)


def _computed(state: State, call: Invocation, name: str, operands: list[Value]) -> Value | None:
    function = _TEXT.get(name) or _TEXT_TESTS.get(name) or _NUMERIC.get(name)
    if not function or (call.receiver is None and "." in call.name.removeprefix("std.")):
        return None

    def compute(*leaves: Leaf) -> Value:
        first = leaves[0]
        known = [leaf.values if isinstance(leaf, Compound) else leaf for leaf in leaves]
        if all(is_scalar(leaf) or isinstance(leaf, Compound) for leaf in leaves):
            with suppress(TypeError, ValueError, ArithmeticError):
                if is_scalar(result := function(*known)) and len(str(result)) < 1000:
                    return just(result)
        if name in _TEXT_TESTS and isinstance(first, Symbol) and leaves[1:]:
            for option in items_of(leaves[1]):
                state.on_compare(first, option)
        kept = first.name if name in _TEXT and isinstance(first, Symbol | Tag) else ""
        return state.derive(call_text(call, leaves), name, *leaves, name=kept)

    return state.apply(compute, *operands)


def call_text(call: Invocation, leaves: tuple[Leaf, ...]) -> str:
    shown, name = list(map(show, leaves)), m.last_part(call.name)
    if call.receiver is None:
        return f"{name}({', '.join(shown)})"
    return f"{shown[0]}.{name}({', '.join(shown[1:])})"
