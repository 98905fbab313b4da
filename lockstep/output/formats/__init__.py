"""Findings in each `--format`: the module of that name, with `render(results) -> str`."""
