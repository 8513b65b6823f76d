"""The prose in Markdown, HTML and transcripts, and the way back to the file as it was given."""
