"""Usages, plain spelling, tokens, batches, language codes, and the shared errors."""
