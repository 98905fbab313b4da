"""Features that nobody declared: names that one sibling works with and another does not."""
