"""A static checker for GPU kernel libraries. Only the names in `__all__` are public."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lockstep.api import CheckResult, LockstepError, ReportedFinding, ReportedSite, check

__version__ = "0.1.0"
__all__ = [
    "CheckResult",
    "LockstepError",
    "ReportedFinding",
    "ReportedSite",
    "__version__",
    "check",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Every run of the hook imports this file, so the names are loaded on first use."""
        if name not in __all__:
            raise AttributeError(f"module 'lockstep' has no attribute {name!r}")
        from lockstep import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return __all__
