"""Bounded tests of the service under faults, overload and bad requests, on loopback."""
