"""How large an input may be. Each limit is far above any real corpus."""

DOCUMENT_BYTES = 256 << 20  # after decompression
# A gzip file may expand to this size, or to this many times its own. Corpora reach about 15.
EXPANDED_BYTES, EXPANSION = 32 << 20, 250
CONVERTED_BYTES = 128 << 20  # of a PDF, a message or an office file, and of what that expands to
COLUMN_LINE_CHARACTERS = 1 << 20
DOCUMENT_WORDS = 3_000_000
TEXT_CHARACTERS = 20_000_000
KNOWN_NAMES = 200_000  # rows, which travel in a pipeline's graph
TREE_DEPTH = 1_000
