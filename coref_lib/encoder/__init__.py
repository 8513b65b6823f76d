"""Latent ranking with arc scores from a pretrained encoder. It predicts in ONNX Runtime."""
