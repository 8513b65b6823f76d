"""What needs PyTorch: training a network, and exporting its layers as ONNX graphs."""
