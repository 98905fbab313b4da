"""Results from real hardware."""
