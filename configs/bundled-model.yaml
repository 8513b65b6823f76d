# The settings of the bundled model, for scripts/build_model.py.
parser: en_core_web_md
hash_bits: 21
shards: 2
