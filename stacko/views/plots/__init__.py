"""Matplotlib figures of a tower, of one game, and of many."""
