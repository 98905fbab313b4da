"""What the parts of an input are, going by the conventions of their names."""

from collections.abc import Iterable

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.vocabulary import has_word, words

_OPERATIONS = {"op", "ops", "operation", "operator", "opcode", "layer", "node", "primitive"}
_RUN_TIME = {
    *("ctx", "context", "dev", "device", "backend", "stream", "queue", "handle", "cuda", "cpu"),
    *("buffer", "buf", "data", "ptr", "extra", "flags", "name", "view", "offs", "offset"),
}
_IRREGULAR = ("strided", "permuted", "transposed")
_VERDICTS = {"support", "supports", "supported", "valid", "allowed", "ok", "enabled", "available"}

is_layout = has_word("contiguous", "contiguously", "contig", "dense", *_IRREGULAR)
is_irregular_layout = has_word(*_IRREGULAR)
is_stride = has_word("nb", "stride", "strides", "pitch")
is_shape = has_word("ne", "shape", "dims", "sizes", "extents")
is_operand = has_word(
    "src", "srcs", "source", "sources", "in", "input", "inputs", "operand", "operands"
)
is_result = has_word("dst", "dest", "out", "output", "result", "node", "op")
is_element_type = has_word("type", "dtype", "format")


def names_operations(names: Iterable[str]) -> bool:
    """Whether all of these constants say that they are operations, as `OP_ADD` does."""
    return all(_OPERATIONS.intersection(words(name)) for name in names)


def is_run_time(name: str) -> bool:
    """A device or a buffer is where the work happens, and no part of what the work is."""
    found = words(name)
    return bool(found) and found[-1] in _RUN_TIME


def is_strictest_layout(name: str) -> bool:
    """`is_contiguous` promises all that `is_contiguous_rows` does, and not the reverse."""
    return name.lower().removesuffix("_0").endswith(("contiguous", "contig", "dense"))


def is_predicate(name: str) -> bool:
    """`is_square` states a fact about its argument. `is_supported` hides a decision."""
    found = set(words(m.last_part(name)))
    return bool(found & {"is", "are"} or is_layout(name)) and not found & _VERDICTS


def is_getter(name: str) -> bool:
    return "get" in words(m.last_part(name))


def is_sentinel(name: str) -> bool:
    found = words(name)
    return bool(found) and (found[-1] in ("count", "last", "end") or "num" in found[:2])
