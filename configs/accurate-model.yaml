# The settings of `accurate`. scripts/build_bundled.py writes these files beside it.
encoder: FacebookAI/roberta-base
epochs: 7
fine_tuning:
  sparse_model: fast.coref
  further:
    - {train: gum.conllu}
    - {train: litbank, share: 0.15}
    - {train: gap.jsonl, share: 0.35, is_partial: true}
