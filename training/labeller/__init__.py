"""The sentence labeller, from annotations to ONNX files."""
