"""What code means on a target: what it compiles, reaches and advertises."""
