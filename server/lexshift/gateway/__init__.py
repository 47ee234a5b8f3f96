"""The gRPC gateway: it decodes requests, schedules their work and encodes the results."""
