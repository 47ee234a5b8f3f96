"""Model bundles, the encoder and its heads."""
