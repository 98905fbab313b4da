"""Scripts that write files of the project."""
