"""The hardware facts against the real compilers."""
