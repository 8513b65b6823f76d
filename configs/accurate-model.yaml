# The first stage of `accurate`. scripts/build_accurate.py writes these files beside a copy of it.
encoder: FacebookAI/roberta-base
epochs: 6
default_min_confidence: 0.9
fine_tuning:
  rehearsals: 3
  sparse_model: sparse.coref
  sparse_share: 0.25
  further:
    - {train: gum.conllu}
    - {train: fiction.jsonl, share: 0.12}
    - {train: science.jsonl, share: 0.015}
    - {train: gap.jsonl, share: 0.4, is_partial: true}
    - {train: hard-cases.jsonl, share: 0.2, is_partial: true}
    - {train: news.jsonl, share: 0.02, is_partial: true}
    - {train: inclusive.jsonl, share: 0.25, is_partial: true}
    - {train: email.jsonl, share: 0.2, is_partial: true}
  held_out:
    - {files: [gum-held-out.jsonl, science-held-out.jsonl]}
    - files: [fiction-held-out.jsonl, gap-held-out.jsonl, news-held-out.jsonl, inclusive-held-out.jsonl, email-held-out.jsonl]
      is_partial: true
