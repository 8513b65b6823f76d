# The second stage of `multilingual`.
from_model: first
train: [model-labelled.conllu, ontogum-part.jsonl, nl-part.jsonl, fr-part.jsonl]
dev: [ontogum-dev.jsonl, nl-dev.jsonl, fr-dev.jsonl]
epochs: 4
default_min_confidence: 0.9
fine_tuning:
  learning_rate: 0.0002
  further:  # the share is of what the main corpus lacks
    - {train: [gum.conllu, nl.conllu], share: 0.01}
    - {train: [fiction.jsonl, fr.conllu], share: 0.02}
    - {train: gap.jsonl, share: 0.06, is_partial: true}
    - {train: hard-cases.jsonl, share: 0.04, is_partial: true}
    - {train: inclusive.jsonl, share: 0.1, is_partial: true}
  held_out:
    - {files: [gum-held-out.jsonl, nl-held-out.jsonl, model-labelled-held-out.conllu]}
    - files: [fr-held-out.jsonl, fiction-held-out.jsonl, gap-held-out.jsonl, news-held-out.jsonl]
      is_partial: true
