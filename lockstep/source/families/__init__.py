"""From `[family.*]` to the sets of siblings in a tree."""
