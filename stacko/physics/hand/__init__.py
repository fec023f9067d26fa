"""The hands that probe, pull, place and straighten, by bounded forces alone."""
