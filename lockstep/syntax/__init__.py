"""Source text to one language-neutral document."""
