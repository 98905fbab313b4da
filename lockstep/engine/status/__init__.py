"""Where a library stands: its kernels by target, their drift, their gaps and what is owed."""
