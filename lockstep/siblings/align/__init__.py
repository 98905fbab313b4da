"""Two members to what they share and how they differ."""
