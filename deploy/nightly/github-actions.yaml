# Copy to .github/workflows/ in a clone. The history lives in the cache, which GitHub drops after
# a week without use; for a lasting one, give --out an s3:// or gs:// path.
name: Nightly coreference evaluation

on:
  schedule:
    - cron: "15 3 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Make this run the baseline though gates fail
        type: boolean
        default: false

permissions:
  contents: read

concurrency: coref-nightly

jobs:
  evaluate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # aws and gcp are for remote paths, and text is for spaCy.
      - run: pip install --constraint constraints.txt '.[aws,gcp,text]'
      - run: python -m spacy download en_core_web_md # only the setting `parser` needs it
      - uses: actions/cache/restore@v5
        with:
          path: out/nightly
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-
      - run: coref nightly configs/nightly.yaml --out out/nightly ${{ inputs.accept && '--accept' || '' }}
      - if: always()
        run: cat out/nightly/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/cache/save@v5
        with:
          path: out/nightly
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: dashboard
          path: out/nightly
