"""Spans to tokens, pairs, calibration and aggregation. No torch and no gRPC."""
