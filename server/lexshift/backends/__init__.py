"""What runs the encoder: a thread of this process, or Triton servers."""
