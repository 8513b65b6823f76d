"""How large an input may be. Each limit is far above any real corpus; docs/formats.md has them."""

DOCUMENT_BYTES = 256 << 20  # after decompression
COLUMN_LINE_CHARACTERS = 1 << 20
DOCUMENT_WORDS = 2_000_000
TREE_DEPTH = 1_000
