"""Ways to look at towers, games and experiments."""
