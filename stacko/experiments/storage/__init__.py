"""The experiment file: writing, resuming, reading and exporting it."""
