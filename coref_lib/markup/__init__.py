"""The prose in Markdown and HTML, and the way back from it to the file as it was given."""
