"""The proper names in a text, and who bears each."""
