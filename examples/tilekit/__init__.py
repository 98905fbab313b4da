"""A small matrix product library, with one Triton kernel for each architecture."""
