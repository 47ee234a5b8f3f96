"""Measures of lexshift's accuracy and speed. Run each as `python -m benchmarks.NAME`."""
