"""Files of any kind, wherever they are."""
