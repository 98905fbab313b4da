"""One module for each architecture. They are near-copies, tuned apart."""
