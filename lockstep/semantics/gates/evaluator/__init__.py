"""Runs the model on symbols, taking every branch at once. Start at `machine`.

`program` imports it back: reading a C file means deciding its `#if`s, whose macros are in files.
"""
