"""A partial evaluator of Python. It loads LibCST, so import it only once it is needed."""
