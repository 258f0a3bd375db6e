"""The run's report, as one HTML page."""
