"""Generated sibling pairs: edit one, port, then build and run both."""
