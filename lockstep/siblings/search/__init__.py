"""From an edit to the other copies of the edited code, wherever the tree has them."""
