"""The prose in Markdown, HTML and transcripts, and the way back from it to the file as it was given."""
