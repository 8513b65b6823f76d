"""A document, its limits, and the batches in which documents pass from stage to stage."""
