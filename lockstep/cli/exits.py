"""How a run ends other than with its findings."""

EXIT_FAILURE, EXIT_INTERRUPTED, EXIT_CLOSED_PIPE = 2, 130, 141


class UsageError(Exception):
    """click's complaint about the arguments, ready to print."""
