"""Read-only views of files and symlinks. Only this package reads the tree or calls git."""
