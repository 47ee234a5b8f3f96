"""The gRPC gateway and its backends."""
