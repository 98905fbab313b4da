"""The status and the findings as one HTML file, which needs no network."""
