"""Turns the checkpoints of other systems into bundles."""
