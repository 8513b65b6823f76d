"""The standard metrics, as counts that add across documents."""
