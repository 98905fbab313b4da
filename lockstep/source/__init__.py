"""Text to documents, once for each language."""
