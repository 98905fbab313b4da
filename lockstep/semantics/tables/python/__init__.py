"""A partial evaluator of Python. It loads LibCST, so import it only once it is needed.

Its modules import each other because expressions, statements and calls contain each other.
"""
