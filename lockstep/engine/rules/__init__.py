"""One small, pure module per rule: facts in, findings out."""
