"""What each chip has under each compiler, and what code asks of it."""

from lockstep.semantics.targets.hardware.platform import Platform, platform_of

__all__ = ["Platform", "platform_of"]
