"""Telling when "it" stands for nothing. A doubtful case counts, since that leaves it alone."""

from coref_lib.documents.document import Document
from coref_lib.mentions import lexicon

_LINKING = lexicon.BE | frozenset(
    """s seem seems seemed appear appears appeared look looks looked sound sounds sounded feel feels
    felt become becomes became get gets got getting grew turn turns turned take takes took taken
    happen happens happened matter matters mattered help helps helped follows remains occurred
    makes hurts pays depends""".split()
)
_LEADS_ON = _LINKING | frozenset(
    "has had have going to start starts started began begun stopped".split()
)
_OF_WEATHER_AND_TIME = frozenset(
    """rain rains rained raining rainy snow snows snowed snowing drizzled drizzling hailed hailing
    poured pouring freezing thundered sunny cloudy windy foggy stormy chilly humid cold hot warm
    dark light late early time noon midnight dawn dusk morning afternoon evening night day past
    half spring summer autumn winter depends ok okay fine me you us""".split()
)
_OPENS_A_CLAUSE = frozenset("that to whether if like as how what who why when where which".split())
_IN_IDIOMS = frozenset(
    """make makes made making damn darn worth face faced beat blew hit rough roughed wing winged
    lost mean meant get got call called put take takes took taking nailed s
    's ’s is was""".split()
)
_REACH = 9  # words in which to look for the clause that it stands in for


def is_empty_it(document: Document, word: int, after: range) -> bool:
    """`after` is the rest of its sentence."""
    words, tags = document.words, document.tags or []
    if document.relations and document.relations[word] == "expl":
        return True
    ahead = [(words[w].lower(), tags[w]) for w in after[:_REACH] if tags[w] not in ("RB", "MD")]
    if word and words[word - 1].lower() in _IN_IDIOMS:
        return True
    leading = next((n for n, (form, _) in enumerate(ahead) if form not in _LEADS_ON), len(ahead))
    predicate = [(form, tag) for form, tag in ahead[leading:] if tag != "DT"]
    if predicate and (predicate[0][0] in _OF_WEATHER_AND_TIME or predicate[0][1] == "CD"):
        return True
    is_linked = any(form in _LINKING for form, _ in ahead[:leading])
    is_described = bool(ahead) and ahead[0][1].startswith("JJ")  # "found it hard to…"
    clause = next((n for n, (_, tag) in enumerate(ahead) if tag in (",", ":", "CC")), len(ahead))
    return (is_linked or is_described) and any(
        form in _OPENS_A_CLAUSE or (tag == "PRP" and ahead[n - 1][1] != "IN")
        for n, (form, tag) in enumerate(ahead[:clause])
    )
