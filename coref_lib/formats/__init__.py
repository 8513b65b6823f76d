"""Files to documents and back. reading.py chooses the reader for each file."""
