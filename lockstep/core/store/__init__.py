"""Atomic writes. Only this package writes to the user's tree."""
