"""Targets from the project's own build, which is read and never run."""
