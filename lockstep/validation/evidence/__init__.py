"""Results from real hardware, and whether they still speak for the code."""
