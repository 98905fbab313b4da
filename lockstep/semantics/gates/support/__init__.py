"""Hold what a gate admits against what its dispatch does, one operation at a time.

Start at `matrix`. `pairing` finds the input that the two share, `operation` runs both on it, and
`refusals` splits the difference into sets. The run is an evaluator built up in this order:
`inputs`, `variants`, `expressions`, `following`, `kernel_names`, `makers`, `runs`.
"""
