"""The numerical gate: per-token log-probabilities from a server, and their comparison."""
