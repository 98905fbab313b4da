"""Where each declared feature stands in each kernel, and what the tables say of it."""
