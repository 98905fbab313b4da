"""Capability tables, read without running them."""
