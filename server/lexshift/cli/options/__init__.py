"""Each command's options, as a dataclass that Cyclopts fills from the command line.

Nothing here imports more than Cyclopts, so that `--help` and shell completion are quick.
"""
