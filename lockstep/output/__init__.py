"""Results to text, JSON, SARIF, GitHub annotations and markdown. Nothing here prints."""
