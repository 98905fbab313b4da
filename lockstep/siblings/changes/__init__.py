"""A change to one member, and which of its edits a sibling still lacks."""
