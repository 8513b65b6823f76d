"""Each structure in plain Python: by enumeration, or step by step where it is greedy."""

from collections import Counter
from functools import partial
from itertools import combinations, product
from math import ceil, gcd

from coref_lib.metrics.definitions import count_document
from tests.reference_ranker import DUMMY, ReferenceRanker, pair_features

PRONOUNS = {"i", "you", "he", "she", "it", "we", "they"}
RELATIONS = [
    *("string_match", "head_match", "alias", "tokens_contained", "head_contained"),
    *("modifiers_contained", "embedded", "same_speaker"),
]


def closure(count, arcs):
    """The entity of each mention, as a set."""
    entity = [{m} for m in range(count)]
    for j, i in arcs:
        if i != DUMMY:
            merged = entity[j] | entity[i]
            for m in merged:
                entity[m] = merged
    return entity


class Reference(ReferenceRanker):
    def __init__(self, parts, cost):
        super().__init__(cost.false_new, cost.wrong_link)
        self.parts, self.costs = parts, cost

    def cost(self, text, anaphor, antecedent):
        if antecedent != DUMMY and text.correct(anaphor) == [DUMMY] and self.costs.false_anaphor:
            return self.costs.false_anaphor
        return super().cost(text, anaphor, antecedent)

    def weigh(self, features):
        return sum(self.weights.get(feature, 0) for feature in features)

    def step(self, change):
        for feature, amount in change.items():
            self.update([feature], amount)
        self.steps += 1

    def note(self, change, gold, chosen, features):
        """One anaphor's part of an update."""
        differing = ({*gold} ^ {*chosen}) - {DUMMY}
        size = 4096 // len(differing) / 4096 if differing and self.parts.step == "shared" else 1
        for i in differing:
            for feature in features(i):
                change[feature] += size if i in gold else -size

    def resampled(self, text, j):
        scheme, correct = self.parts.instances, text.correct(j)
        if (scheme != "all" and text.entities[j] < 0) or (scheme == "soon" and correct == [DUMMY]):
            return []
        cut = max(correct) if "soon" in scheme else DUMMY
        return [i for i in text.candidates(j) if i >= cut or i == DUMMY]

    def is_graph(self, text, j):
        pronoun = text.mentions[j].fine_type in PRONOUNS
        return self.parts.edges == "several" or (self.parts.edges == "hybrid" and not pronoun)

    def decide(self, text, j, scores):
        """The best antecedent or, in a graph, the best set of them unless the dummy beats each."""
        best = max(scores, key=scores.get)
        if not self.is_graph(text, j) or best == DUMMY:
            return (best,)
        real = [i for i in scores if i != DUMMY]
        subsets = (subset for size in range(len(real) + 1) for subset in combinations(real, size))
        return max(subsets, key=lambda subset: sum(scores[i] for i in subset)) or (DUMMY,)


class Antecedents(Reference):
    def structure(self, text, scores):
        """The best of all trees over these anaphors; graphs are decided for each anaphor."""
        if self.parts.edges != "one":
            return [self.decide(text, j, scores[j]) for j in scores]
        trees = product(*(own.items() for own in scores.values()))
        return [(i,) for i, _ in max(trees, key=lambda tree: sum(score for _, score in tree))]

    def gold(self, text, j, allowed):
        correct, rule = [i for i in allowed if i in text.correct(j)], self.parts.gold
        if rule == "best" or (self.parts.edges == "hybrid" and not self.is_graph(text, j)):
            return (max(correct, key=lambda i: self.score(text, j, i)),)
        m, sentence = text.mentions, text.document.sentence_of
        keep = {
            "closest": lambda i: False,
            "all": lambda i: True,
            "informative": lambda i: m[j].fine_type in PRONOUNS or m[i].fine_type not in PRONOUNS,
            "nearby": lambda i: sentence[m[j].start] - sentence[m[i].start] <= 2,
        }[rule]
        return [i for i in correct if keep(i)] or correct[:1]

    def learn_document(self, text):
        allowed = {j: kept for j in range(len(text.mentions)) if (kept := self.resampled(text, j))}
        for group in [list(allowed)] if self.parts.update == "document" else [[j] for j in allowed]:
            scores = {
                j: {i: self.score(text, j, i) + self.cost(text, j, i) for i in allowed[j]}
                for j in group
            }
            chosen, change = dict(zip(group, self.structure(text, scores), strict=True)), Counter()
            if any(i not in text.correct(j) for j in group for i in chosen[j]):
                for j in group:
                    gold = self.gold(text, j, allowed[j])
                    self.note(change, gold, chosen[j], partial(text.features, j))
            self.step(change)

    def arcs(self, text):
        scores = {
            j: {i: self.score(text, j, i) for i in text.candidates(j)}
            for j in range(len(text.mentions))
        }
        chosen = self.structure(text, scores)
        return [(j, i, scores[j][i]) for j in scores for i in chosen[j]]


class Pair(Reference):
    def score(self, text, j, i):
        return super().score(text, j, i) + self.weights["bias"]

    def positives(self, text, pairs):
        if not self.parts.transitive:
            # The best of both labels for each pair, the negative one on a tie.
            return [
                pair
                for pair in pairs
                if max((0, 1), key=lambda label: label * self.score(text, *pair))
            ]
        entities = []
        for j in range(len(text.mentions)):
            scores = {i: self.score(text, j, i) for i in text.candidates(j)}
            best = max(entities, key=lambda e: sum(scores.get(i, 0) for i in e), default=[])
            if sum(scores.get(i, 0) for i in best) > 0:
                best.append(j)
            else:
                entities.append([j])
        return [(j, i) for j, i in pairs if any(i in e and j in e for e in entities)]

    def scattered(self, by_anaphor):
        """Every pair once, in groups that are visited by a stride near the golden ratio."""
        size = 8 if self.parts.instances == "all" else 1
        groups = [
            own[k :: ceil(len(own) / size)]
            for own in by_anaphor
            for k in range(ceil(len(own) / size))
        ]
        stride = round(0.618 * len(groups))
        while gcd(stride, len(groups)) != 1:
            stride += 1
        return [groups[turn * stride % len(groups)] for turn in range(len(groups))]

    def learn_document(self, text):
        by_anaphor = [
            [(j, i) for i in self.resampled(text, j)[:-1]] for j in range(len(text.mentions))
        ]
        pairs = [pair for own in by_anaphor for pair in own]
        groups = {
            "pair": [[pair] for group in self.scattered(by_anaphor) for pair in group],
            "anaphor": filter(None, by_anaphor),
            "document": [pairs],
        }
        for group in groups[self.parts.update]:
            positive, change = self.positives(text, group), Counter()
            for j in {j for j, _ in group}:
                gold = [i for k, i in group if k == j and i in text.correct(j)]
                chosen = [i for k, i in positive if k == j]
                self.note(change, gold, chosen, lambda i, j=j: ["bias", *text.features(j, i)])
            self.step(change)

    def arcs(self, text):
        pairs = [(j, i) for j in range(len(text.mentions)) for i in text.candidates(j)[:-1]]
        return [(j, i, self.score(text, j, i)) for j, i in self.positives(text, pairs)]


class Incremental(Reference):
    def local(self, text, j, i):
        features = text.features(j, i)
        if (self.parts.edges, self.parts.order) == ("hyper", "left-to-right"):
            return [f for f in features if f.split(" ^")[0] not in RELATIONS]
        return features

    def features(self, text, made, j, i):
        if i == DUMMY:
            return []
        entity, m = closure(len(text.mentions), made), text.mentions
        wanted = self.parts.entity_features
        both = self.parts.scope == "entity-entity"
        pairs = [(m[max(p)], m[min(p)]) for p in product(entity[j] if both else [j], entity[i])]

        def share(holds):
            count = sum(holds(*pair) for pair in pairs)
            return "all" if count == len(pairs) else "most" if count > len(pairs) / 2 else count > 0

        def agree(a, b):
            values = [
                {getattr(x, name) for x in (a, b)}
                for name in ("gender", "number", "semantic_class")
            ]
            return all(len(value) == 1 or "unknown" in value for value in values)

        own, other = (min(len(entity[x]), 6) for x in (j, i))
        before = max((b for a, b in made if a == i), default=DUMMY)
        plain = {
            "cluster-size": [f"size={other}", *[f"own size={own}", f"sizes={own}+{other}"] * both],
            "antecedent-has-antecedent": ["linked", f"to={m[before].fine_type}"]
            * (before != DUMMY),
            "agreement": [f"agree={share(agree)}"],
            "pair-aggregates": [
                f"{name}:{share(lambda a, b, n=name: n in pair_features(text.document, a, b))}"
                for name in RELATIONS
            ],
        }
        a, b = m[j].fine_type, m[i].fine_type
        types = ["", f" ^ana={a}", f" ^ante={b}", f" ^both={a}+{b}"]
        return self.local(text, j, i) + [
            f + t for name in wanted for f in plain[name] for t in types
        ]

    def alternatives(self, text, made, j, learning):
        options = text.candidates(j)
        if self.parts.order == "easy-first":
            ranked = sorted(options[:-1], key=lambda i: -self.weigh(self.local(text, j, i)))
            correct = [i for i in ranked if learning and i in text.correct(j)]
            options = [
                i for i in options if i in [*ranked[: self.parts.shortlist], *correct[:1], DUMMY]
            ]
        if self.parts.edges == "hyper":
            entity = closure(len(text.mentions), made)
            options = [i for i in options if i == DUMMY or i == max(entity[i] & {*options})]
        return {i: self.weigh(self.features(text, made, j, i)) for i in options}

    def rolled_out(self, text, arcs):
        count = len(text.mentions)
        rest = [(k, text.correct(k)[0]) for k in range(len(arcs), count)]
        key, response = (
            [e for e in {frozenset(e) for e in closure(count, side)} if len(e) > 1]
            for side in ([(k, text.correct(k)[0]) for k in range(count)], arcs + rest)
        )
        metric = {"b3": "bcub", "lea": "lea"}[self.parts.roll_out]
        return count_document(key, response)[metric].score().f1, sum(map(len, key))

    def costs_of(self, text, made, j, options):
        """The cost of each alternative, and the right ones."""
        if self.parts.roll_out != "none":
            f1 = {i: self.rolled_out(text, [*made, (j, i)]) for i in options}
            best, size = max(f1.values())
            right = [i for i in options if best - f1[i][0] < 1e-9]
            of_link = {i: self.false_new if i == DUMMY else self.wrong_link for i in options}
            of_metric = {i: (best - f1[i][0]) * self.costs.metric * size for i in options}
            return {i: (i not in right) * (of_metric[i] + of_link[i]) for i in options}, right
        entity, costs = (
            closure(len(text.mentions), made),
            {i: self.cost(text, j, i) for i in options},
        )
        for i in options:
            if self.parts.hyper_cost == "hyper" and i != DUMMY:
                costs[i] *= len(entity[i])
        return costs, [i for i in options if i in text.correct(j)]

    def walk(self, text, learning):
        made, scored, change = [], [], Counter()
        gold_roll_in = learning and self.parts.roll_in == "gold"
        while free := [j for j in range(len(text.mentions)) if j not in dict(made)]:
            if self.parts.order == "left-to-right":
                free = free[:1]
            options = {j: self.alternatives(text, made, j, learning) for j in free}
            j = (
                free[0]
                if len(free) == 1
                else max(
                    free,
                    key=lambda j: max(
                        s for i, s in options[j].items() if not gold_roll_in or i in text.correct(j)
                    ),
                )
            )
            scores = options[j]
            taken = self.decide(text, j, scores)
            if learning:
                costs, right = self.costs_of(text, made, j, scores)
                chosen = self.decide(text, j, {i: scores[i] + costs[i] for i in scores})
                gold = right if self.is_graph(text, j) else [max(right, key=scores.get)]
                if not set(chosen) <= set(right):
                    self.note(change, gold, chosen, partial(self.features, text, made, j))
                taken = gold if gold_roll_in else taken
            made += [(j, i) for i in taken]
            scored += [(j, i, scores[i]) for i in taken]
        return scored, change

    def learn_document(self, text):
        self.step(self.walk(text, learning=True)[1])

    def arcs(self, text):
        return self.walk(text, learning=False)[0]
