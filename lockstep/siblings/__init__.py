"""Copies of code: finding, aligning, judging and porting them."""
