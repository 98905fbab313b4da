"""Saying that a finding is on purpose: in a comment, or in the waiver file."""
