"""Judged pairs of usages: the public sets, and users' own."""
