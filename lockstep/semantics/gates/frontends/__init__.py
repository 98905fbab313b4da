"""From the text of Rust, Python and C++ to the one model of `gates.model`."""
