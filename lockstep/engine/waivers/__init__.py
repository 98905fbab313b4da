"""Saying that a finding is on purpose: in a comment, or in the waiver file."""

from lockstep.engine.waivers.apply import apply_waivers

__all__ = ["apply_waivers"]
