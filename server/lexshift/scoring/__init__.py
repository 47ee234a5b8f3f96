"""Mathematics on arrays: calibration, measures of change, statistical tests and clustering."""
