"""From a tile's number to its place in the output. Every kernel shares this."""

import triton
import triton.language as tl

from tilekit.orders import ORDER_GROUPED

GROUPED = tl.constexpr(ORDER_GROUPED)


@triton.jit
def tile_at(number, rows, columns, order: tl.constexpr, group_rows: tl.constexpr = None):
    if order == GROUPED:
        tl.static_assert(group_rows is not None, "the grouped order needs group_rows")
        top = number // (group_rows * columns) * group_rows
        height = tl.minimum(group_rows, rows - top)
        within = number - top * columns
        return top + within % height, within // height
    return number // columns, number % columns
