"""A short name for a value, by which stored work is known again."""

import json

import xxhash


def fingerprint(value: object) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(value, sort_keys=True, default=str).encode())
