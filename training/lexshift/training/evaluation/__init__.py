"""Measures models on the public benchmarks."""
