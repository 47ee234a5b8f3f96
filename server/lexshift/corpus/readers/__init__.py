"""Turns files of every supported format into dated documents."""
