"""Facts about one tree: computed on demand, and remembered by the content that they read."""

from lockstep.core.facts.tree import Change, Facts

__all__ = ["Change", "Facts"]
