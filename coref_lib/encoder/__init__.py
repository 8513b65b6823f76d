"""Latent ranking with arc scores from a pretrained encoder. No other folder imports PyTorch."""
