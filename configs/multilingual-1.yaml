# The first stage of `multilingual`. scripts/build_multilingual.py writes these files.
encoder: FacebookAI/xlm-roberta-base
language: mul
train: [ontogum.jsonl, ontogum-text.jsonl, nl.jsonl, fr.jsonl]
dev: [ontogum-dev.jsonl, nl-dev.jsonl, fr-dev.jsonl]
teacher: accurate
unlabelled: unlabelled.jsonl
labels: labels
epochs: 5
fine_tuning:
  further:
    - {train: [gum.conllu, nl.conllu]}
    - {train: [fiction.jsonl, fr.conllu], share: 0.2}
    - {train: gap.jsonl, share: 0.4, is_partial: true}
    - {train: hard-cases.jsonl, share: 0.2, is_partial: true}
    - {train: news.jsonl, share: 0.02, is_partial: true}
    - {train: inclusive.jsonl, share: 0.25, is_partial: true}
