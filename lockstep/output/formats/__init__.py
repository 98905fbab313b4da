"""Findings in each output format. `registry.py` lists them."""
