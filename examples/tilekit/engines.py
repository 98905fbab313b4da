"""What each architecture's kernel can do. Callers are routed by this table alone."""

from dataclasses import dataclass
from importlib import import_module

from tilekit.orders import ORDER_GROUPED, ORDER_ROWS


@dataclass(frozen=True)
class Engine:
    name: str
    compute_capability: int
    kernel: str
    orders: tuple[int, ...] = (ORDER_ROWS,)


ENGINES = (
    Engine(
        name="matmul_hopper",
        compute_capability=90,
        kernel="matmul_sm90",
        orders=(ORDER_ROWS, ORDER_GROUPED),
    ),
    Engine(
        name="matmul_blackwell",
        compute_capability=100,
        kernel="matmul_sm100",
        orders=(ORDER_ROWS, ORDER_GROUPED),
    ),
)


def find_kernel(compute_capability, order):
    for engine in ENGINES:
        if engine.compute_capability == compute_capability and order in engine.orders:
            return import_module(f"tilekit.kernels.{engine.kernel}").matmul
    raise NotImplementedError(f"no kernel for sm{compute_capability} with tile order {order}")
