"""A client on a private gateway, for scripts and notebooks."""

from lexshift.local.client import connect

__all__ = ["connect"]
