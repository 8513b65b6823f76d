"""A small corpus in two genres, and responses of a chosen quality."""

import json

WORDS = ["Ada", "met", "Bo", ".", "She", "thanked", "Bo", "for", "her", "</script>", "."]
CONFIG = """
nightly:
  sets: {dev: key.jsonl}
  slices: [genre]
  candidate: {responses: {dev: response.jsonl}, max_age_hours: 24}
  gates:
    - {floor: 30}
    - {category: he/she, slice: genre, max_drop: 5, significant: true}
"""


def write(path, names=16, pronouns_in=("news", "fiction"), documents=16):
    """The first `names` documents have Bo resolved, and those of some genres have the pronouns."""
    lines = []
    for number in range(documents):
        genre = ("news", "fiction")[number % 2]
        clusters = [[[0, 0], [4, 4], [8, 8]]] * (genre in pronouns_in)
        clusters += [[[2, 2], [6, 6]]] * (number < names)
        fields = {"id": f"d{number}", "genre": genre, "sentences": [WORDS[:4], WORDS[4:]]}
        lines.append(json.dumps(fields | {"clusters": clusters}) + "\n")
    path.write_text("".join(lines))


def set_up(folder, more=""):
    (folder / "nightly.yaml").write_text(CONFIG + more)
    write(folder / "key.jsonl")
    write(folder / "response.jsonl")
    return "nightly", folder / "nightly.yaml", "--out", folder / "history"
