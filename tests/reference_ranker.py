"""The latent ranker in plain Python, written straight from the thesis, with features as strings.

It shares nothing with the kernels, and is their oracle and the benchmark's baseline.
"""

from collections import defaultdict

DUMMY = -1
ALIAS_CLASSES = {"PERSON": "person", "ORG": "org", "GPE": "place", "LOC": "place", "": "untyped"}


def lower(document, start, end):
    return [word.lower() for word in document.words[start:end]]


def sentence(document, word):
    return sum(start <= word for start in document.sentence_starts)


def neighbour(document, word, beside):
    inside = 0 <= word < len(document.words) and sentence(document, word) == sentence(
        document, beside
    )
    return document.words[word].lower() if inside else None


def ancestry(document, word, steps=2):
    if steps == 0:
        return ""
    governor = document.heads[word]
    if governor < 0:
        return "root"
    side = "left" if governor < word else "right"
    return f"{side} {document.tags[governor]} {ancestry(document, governor, steps - 1)}"


def mention_features(document, m):
    """§7.2.1."""
    governor = document.heads[m.head]
    return {
        "head": " ".join(lower(document, m.head_start, m.head_end)),
        "first": document.words[m.start].lower(),
        "last": document.words[m.end - 1].lower(),
        "preceding": neighbour(document, m.start - 1, m.start),
        "following": neighbour(document, m.end, m.end - 1),
        "length": m.end - m.start,
        "ne": m.name_type,
        "gender": m.gender,
        "number": m.number,
        "class": m.semantic_class,
        "type": m.fine_type,
        "deprel": document.relations[m.head],
        "governor": document.words[governor].lower() if governor >= 0 else None,
        "ancestry": ancestry(document, m.head),
    }


def abbreviates(document, short, long):
    letters = " ".join(lower(document, short.head_start, short.head_end)).replace(".", "")
    capitals = [
        w[0] for w in document.words[long.start : long.end] if w[0].isupper() and w != "The"
    ]
    undotted = " ".join(lower(document, long.head_start, long.head_end)).replace(".", "")
    return letters == undotted or (len(capitals) > 1 and letters == "".join(capitals).lower())


def alias(document, a, b):
    kind = ALIAS_CLASSES.get(a.name_type)
    if not (a.kind == b.kind == "name" and kind and kind == ALIAS_CLASSES.get(b.name_type)):
        return False
    short, long = sorted((lower(document, m.head_start, m.head_end) for m in (a, b)), key=len)
    if short == long:
        return False
    if kind != "person" and (abbreviates(document, a, b) or abbreviates(document, b, a)):
        return True
    surname = short[-1] == long[-1] and (
        kind == "person" or (kind == "untyped" and len(short) == 1)
    )
    return surname or long[: len(short)] == short


def pair_features(document, a, b):
    """§7.2.2, for anaphor a and antecedent b."""
    a_words, b_words = (lower(document, m.start, m.end) for m in (a, b))
    a_head, b_head = (lower(document, m.head_start, m.head_end) for m in (a, b))
    modifiers = {
        document.words[word].lower()
        for word in [*range(a.start, a.head_start), *range(a.head_end, a.end)]
        if document.tags[word] not in ("DT", "IN", "TO", "POS")
    }
    speakers = document.speakers
    holds = {
        "string_match": a_words == b_words,
        "head_match": a_head == b_head,
        "alias": alias(document, a, b),
        "tokens_contained": set(a_words) <= set(b_words) or set(b_words) <= set(a_words),
        "head_contained": set(a_head) <= set(b_head) or set(b_head) <= set(a_head),
        "modifiers_contained": modifiers <= set(b_words),
        "embedded": any(x.start <= y.start and y.end <= x.end for x, y in ((a, b), (b, a))),
        "same_speaker": not speakers or speakers[a.start] == speakers[b.start],
    }
    return [
        *(name for name, value in holds.items() if value),
        f"sentences={min(sentence(document, a.start) - sentence(document, b.start), 5)}",
        f"tokens={min(a.start - (b.end - 1), 10)}",
    ]


class Text:
    """A document with its mentions and, for training, the gold entity of each (or -1)."""

    def __init__(self, document, mentions, entities=None):
        self.document, self.mentions, self.entities = document, mentions, entities
        self.described = [mention_features(document, mention) for mention in mentions]

    def features(self, anaphor, antecedent):
        """§7.4."""
        if antecedent == DUMMY:
            return []
        a, b = self.described[anaphor], self.described[antecedent]
        plain = pair_features(self.document, self.mentions[anaphor], self.mentions[antecedent])
        for name in a:
            plain += [
                f"ana {name}={a[name]}",
                f"ante {name}={b[name]}",
                f"{name}={a[name]}+{b[name]}",
            ]
        types = ["", f" ^ana={a['type']}", f" ^ante={b['type']}", f" ^both={a['type']}+{b['type']}"]
        return [feature + suffix for feature in plain for suffix in types]

    def candidates(self, anaphor):
        return [*range(anaphor - 1, -1, -1), DUMMY]

    def correct(self, anaphor):
        entity = self.entities[anaphor]
        earlier = [m for m in range(anaphor - 1, -1, -1) if self.entities[m] == entity >= 0]
        return earlier or [DUMMY]


class ReferenceRanker:
    """Algorithm 5.2 with the cost of equation 8.2."""

    def __init__(self, false_new=200, wrong_link=100):
        self.false_new, self.wrong_link = false_new, wrong_link
        self.weights = defaultdict(float)
        self.updates = []  # step, feature, amount
        self.steps = 0

    def score(self, text, anaphor, antecedent, weights=None):
        weights = self.weights if weights is None else weights
        return sum(weights.get(feature, 0) for feature in text.features(anaphor, antecedent))

    def cost(self, text, anaphor, antecedent):
        if antecedent in text.correct(anaphor):
            return 0
        return self.false_new if antecedent == DUMMY else self.wrong_link

    def update(self, features, amount):
        for feature in features:
            self.weights[feature] += amount
            self.updates.append((self.steps, feature, amount))

    def learn(self, text, anaphor):
        scores = {m: self.score(text, anaphor, m) for m in text.candidates(anaphor)}
        predicted = max(scores, key=lambda m: scores[m] + self.cost(text, anaphor, m))
        if predicted not in text.correct(anaphor):
            self.update(text.features(anaphor, max(text.correct(anaphor), key=scores.get)), 1)
            self.update(text.features(anaphor, predicted), -1)
        self.steps += 1

    def averaged(self):
        """The mean of the weights after each step: an update counts in all steps from its own."""
        total = defaultdict(float)
        for step, feature, amount in self.updates:
            total[feature] += amount * (self.steps - step)
        return {feature: value / self.steps for feature, value in total.items()}

    def decode(self, text, weights=None):
        return [
            max(text.candidates(j), key=lambda m: self.score(text, j, m, weights))
            for j in range(len(text.mentions))
        ]
