"""Beam transforms: a stage for any step, a whole flow, and an epoch of training."""
