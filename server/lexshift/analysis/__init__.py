"""From samples of usages to verdicts, with no gRPC and no queues."""
