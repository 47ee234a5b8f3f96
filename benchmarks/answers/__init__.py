"""Measures what a user sees by default, through the SDK, against people's judgments."""
