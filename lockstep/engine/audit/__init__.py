"""One-sided changes in history that are still unported."""
