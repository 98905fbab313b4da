"""One analysis: which trees, which checks, the comparison with the base, and waivers."""
