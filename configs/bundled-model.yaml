# The settings of the bundled model, for scripts/build_bundled.py.
features: lean
parser: en_core_web_md  # for the view that comes as words alone
cost: {false_new: 280}
step_size: 3
epochs: 6
hash_bits: 21
shards: 2
calibration_folds: 4
default_min_confidence: 0.8
