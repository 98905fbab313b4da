"""A persistent matrix product for sm100. Each size is a multiple of its block."""

import triton
import triton.language as tl

from tilekit.kernels.scheduler import tile_at

BLOCK_M = tl.constexpr(128)
BLOCK_N = tl.constexpr(256)
BLOCK_K = tl.constexpr(64)


@triton.jit
def _multiply(a, b, tile, m, n, k, order: tl.constexpr):
    row, column = tile_at(tile, m // BLOCK_M, n // BLOCK_N, order)
    rows = row * BLOCK_M + tl.arange(0, BLOCK_M)
    columns = column * BLOCK_N + tl.arange(0, BLOCK_N)
    total = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for start in range(0, k, BLOCK_K):
        inner = start + tl.arange(0, BLOCK_K)
        left = tl.load(a + rows[:, None] * k + inner[None, :])
        right = tl.load(b + inner[:, None] * n + columns[None, :])
        total = tl.dot(left, right, total)
    return total


@triton.jit
def _store(c, total, tile, m, n, order: tl.constexpr):
    row, column = tile_at(tile, m // BLOCK_M, n // BLOCK_N, order)
    rows = row * BLOCK_M + tl.arange(0, BLOCK_M)
    columns = column * BLOCK_N + tl.arange(0, BLOCK_N)
    tl.store(c + rows[:, None] * n + columns[None, :], total.to(c.dtype.element_ty))


@triton.jit
def _kernel(a, b, c, m, n, k, order: tl.constexpr, group_rows: tl.constexpr):
    tiles = (m // BLOCK_M) * (n // BLOCK_N)
    for tile in range(tl.program_id(0), tiles, tl.num_programs(0)):
        total = _multiply(a, b, tile, m, n, k, order)
        _store(c, total, tile, m, n, order)


def matmul(a, b, c, programs, order, group_rows=8):
    (m, k), n = a.shape, b.shape[1]
    _kernel[(programs,)](a, b, c, m, n, k, order=order, group_rows=group_rows, num_stages=4)
