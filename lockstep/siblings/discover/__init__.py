"""Families from a tree that has no rules: by the names of its files, and by their content."""
