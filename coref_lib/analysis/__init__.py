"""Error analysis by spanning trees (chapter 4)."""
