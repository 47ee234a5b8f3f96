"""What several test files share. `benchmarks.servers` starts gateways and Tritons."""
