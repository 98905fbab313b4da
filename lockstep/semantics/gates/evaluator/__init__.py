"""Runs the model on symbols, taking every branch at once. Start at `machine`."""
