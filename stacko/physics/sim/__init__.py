"""Rigid blocks in a world: the engines that step them, and what is read from their motion."""
