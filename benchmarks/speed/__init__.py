"""Speed, memory and load. Run each from the root: `python -m benchmarks.speed.NAME`."""
