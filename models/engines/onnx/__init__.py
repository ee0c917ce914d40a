"""The `cpu` preset's engine: int8 weights on ONNX Runtime, with continuous batching and shared prefixes."""
