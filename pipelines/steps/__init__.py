"""What happens to a batch of documents, as plain functions. `process` puts them on Beam."""
