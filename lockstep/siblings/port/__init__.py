"""From what a sibling lacks to the edits that supply it."""
