"""Writers of documents and results."""
