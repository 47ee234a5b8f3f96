"""A client on a private gateway, for scripts and notebooks."""
