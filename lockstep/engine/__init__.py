"""One analysis, from a project to its findings."""
