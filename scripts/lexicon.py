"""The lexicon that ships in the package, from NLTK's `wordnet` and `names` corpora.

conda-forge's `nltk_data` has both. The same corpora always give the same bytes.
"""

import gzip
import json
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

import nltk
from nltk.corpus.reader.wordnet import Synset

TARGET = Path(__file__).parents[1] / "coref_lib/mentions/lexicon.json.gz"

# A noun takes the first class with one of these among the hypernyms of its first sense.
CLASSES = {
    "female": {"female.n.02", "woman.n.01"},
    "male": {"male.n.02", "man.n.01"},
    "person": {"person.n.01"},
    "numeric": {"measure.n.02"},
    "object": {"object.n.01"},
}


def class_of(sense: Synset) -> str | None:
    hypernyms = {synset.name() for path in sense.hypernym_paths() for synset in path}
    return next((name for name, roots in CLASSES.items() if roots & hypernyms), None)


def build() -> dict[str, dict[str, list[str]]]:
    from nltk.corpus import names, wordnet

    nouns = defaultdict(list)
    for lemma in sorted(wordnet.all_lemma_names("n")):
        if lemma.isalpha() and (found := class_of(wordnet.synsets(lemma, "n")[0])):
            nouns[found].append(lemma)
    male, female = (
        {n.strip().lower() for n in names.words(f"{g}.txt")} for g in ("male", "female")
    )
    return {
        "nouns": nouns,
        "names": {"male": sorted(male - female), "female": sorted(female - male)},
    }


def build_senses() -> str:
    """A line for each noun: the field of its first sense, that sense, and the two above it."""
    from nltk.corpus import wordnet

    numbers: dict[Synset, int] = {}
    lines = []
    for lemma in sorted(filter(str.isalpha, wordnet.all_lemma_names("n"))):
        senses = wordnet.synsets(lemma, "n")[:1]
        for _ in range(2):
            above = senses[-1].hypernyms() + senses[-1].instance_hypernyms()
            senses.append(min(above, default=senses[-1]))
        places = " ".join(str(numbers.setdefault(sense, len(numbers) + 1)) for sense in senses)
        lines.append(f"{lemma}\t{senses[0].lexname().removeprefix('noun.')} {places}")
    return "\n".join(lines)


def write_lexicon(source: Path) -> None:
    # NLTK refuses hard-linked and group-writable files, which is how conda installs them.
    with tempfile.TemporaryDirectory() as folder:
        for corpus in ("wordnet", "names", "omw-1.4"):
            copy = Path(folder, "corpora", corpus)
            shutil.copytree(source / "corpora" / corpus, copy, copy_function=shutil.copyfile)
        for path in Path(folder).rglob("*"):
            path.chmod(0o700)
        nltk.data.path[:] = [folder]
        lexicon, senses = build(), build_senses()
    TARGET.with_name("senses.tsv.gz").write_bytes(gzip.compress(senses.encode(), mtime=0))
    TARGET.write_bytes(gzip.compress(json.dumps(lexicon, sort_keys=True).encode(), mtime=0))
    for table, classes in lexicon.items():
        print(table, {name: len(words) for name, words in classes.items()})
