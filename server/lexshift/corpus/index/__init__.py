"""The corpus index: its schema, how it is written, and how it is searched."""
