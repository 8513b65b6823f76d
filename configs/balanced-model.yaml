# The first round of `balanced`. scripts/build_balanced.py writes these files beside a copy of it.
teacher: accurate
unlabelled: unlabelled.jsonl
epochs: 4
default_min_confidence: 0.9
fine_tuning:
  learning_rate: 2.5e-4
  passes: 1.5
  sparse_model: sparse.coref
  further:
    - {train: gum.conllu}
    - {train: fiction.jsonl, share: 0.15}
    - {train: gap.jsonl, share: 0.6, is_partial: true}
    - {train: hard-cases.jsonl, share: 0.15, is_partial: true}
    - {train: news.jsonl, share: 0.02, is_partial: true}
    - {train: inclusive.jsonl, share: 0.3, is_partial: true}
    - {train: email.jsonl, share: 0.2, is_partial: true}
  held_out:
    - {files: [gum-held-out.jsonl, science-held-out.jsonl]}
    - files: [fiction-held-out.jsonl, gap-held-out.jsonl, news-held-out.jsonl, inclusive-held-out.jsonl, email-held-out.jsonl]
      is_partial: true
