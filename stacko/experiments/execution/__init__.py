"""Playing a plan's games: in this process, in a pool or on Dask."""
