"""All that touches storage. Nothing here imports Beam, so that a small job need not."""
