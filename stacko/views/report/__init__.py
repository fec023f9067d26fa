"""An experiment's report, as one HTML page."""
