"""Each rule's use of the evaluator. Start at `reach`, `identity`, `variants` or `skips`."""
