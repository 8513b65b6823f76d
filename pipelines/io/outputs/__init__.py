"""What jobs publish, whole or not at all."""
