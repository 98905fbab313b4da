"""A partial evaluator of Python. It loads LibCST, so import it only once it is needed.

Start at `interpreter`. `machine` imports its users back for types alone: a statement imports
modules, and a module runs statements.
"""
