"""What is stored and what can be set: Arrow schemas, format versions and validated settings."""

VERSION = "0.2.0"

WRITTEN_FORMATS = ("conll", "conllu", "jsonl")  # each is also the ending of its files
ENGLISH_NAMES = "fast", "balanced", "accurate"
BUNDLED_NAMES = *ENGLISH_NAMES, "multilingual"  # of the bundled models

# Raise one of these when its format changes, and keep reading the older ones.
RECORDS_VERSION = 1
MODEL_VERSION = 1
ENCODER_MODEL_VERSION = 2
CALIBRATION_VERSION = 1
PARSER_VERSION = 1
MANIFEST_VERSION = 1
SUMMARY_VERSION = 1
TRIALS_VERSION = 1
CHECKPOINT_VERSION = 1
NIGHTLY_VERSION = 1
