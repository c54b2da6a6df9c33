"""Turning a trained model into a small, fast one: quantization, trimming and ONNX."""
