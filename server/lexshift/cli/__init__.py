"""The `lexshift` command."""
