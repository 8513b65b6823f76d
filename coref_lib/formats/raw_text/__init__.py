"""Readers of raw text: rows, spreadsheets, captions and transcripts."""
