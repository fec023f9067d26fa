"""The games that an experiment can play. `registry` lists them."""
