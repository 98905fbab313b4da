"""The parentheses in Python that a formatter may add or drop: those that hold a whole operand."""

from lockstep.source.brackets import CLOSERS, OPENERS

_COMPARISONS = frozenset({"==", "!=", "<=", ">="})
_LEADING = frozenset(
    {"if", "elif", "while", "return", "yield", "assert", "with", "for", "del", "raise", "except"}
    | {"case", "match", "->", "import"}
)
_BEFORE_AN_ITEM = OPENERS | {",", "=", ":"}
_AFTER_AN_ITEM = CLOSERS | {",", ":", "for"}
_END = ";"


def without_idle_parentheses(tokens: list[str]) -> list[str]:
    if tokens[0] == "class" and tokens[2:4] == ["(", ")"]:
        return tokens[:2] + tokens[4:]
    idle = _idle_parentheses([*tokens, _END])
    return [token for position, token in enumerate(tokens) if position not in idle]


def is_assignment(token: str) -> bool:
    return token.endswith("=") and token not in _COMPARISONS and token != ":="


def _idle_parentheses(tokens: list[str]) -> set[int]:
    idle: set[int] = set()
    opened: list[tuple[int, set[str]]] = []
    for position, token in enumerate(tokens):
        if token in OPENERS:
            opened.append((position, set()))
        elif token in CLOSERS and opened:
            start, inside = opened.pop()
            if token != ")" or start + 1 == position or inside & {"for", "yield"}:
                continue
            is_idle = _holds_an_item if opened else _holds_a_clause
            if is_idle(tokens, start, position, "," in inside):
                idle |= {start, position}
        elif opened:
            opened[-1][1].add(token)
    return idle


def _holds_an_item(tokens: list[str], start: int, end: int, is_tuple: bool) -> bool:
    """One whole argument, element or value, inside other brackets."""
    before, after = tokens[start - 1], tokens[end + 1]
    return not is_tuple and before in _BEFORE_AN_ITEM and after in _AFTER_AN_ITEM


def _holds_a_clause(tokens: list[str], start: int, end: int, is_tuple: bool) -> bool:
    """A side of an assignment, what a statement's keyword takes, or one element of those."""
    before, after = tokens[start - 1] if start else "=", tokens[end + 1]
    if "for" in tokens[:2] and (before, after) in (("for", "in"), ("in", ":")):
        return True
    leads = before in _LEADING and (start <= 2 or before in ("->", "import"))
    opens = leads or is_assignment(before) or before == ":"
    closes = after in (_END, ":", "as", "from") or is_assignment(after)
    if is_tuple:
        return opens and closes and tokens[0] != "assert"
    return (opens or before == ",") and (closes or after == ",")
