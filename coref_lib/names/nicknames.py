"""Which first names may be forms of one."""

from functools import lru_cache

from coref_lib.mentions.lexicon import gender_of_name

# Only those that the name's own opening does not give, as it gives Ben, Benny and Sid.
_NICKNAMES = """
    abigail abby gail; albert al bert bertie; alexander alec sandy sasha; alfred fred;
    andrew andy drew; anne ann annie nan; anthony tony; barbara babs; caroline carrie;
    catherine cathy kate katie kitty; charles charlie charley chuck; charlotte lottie;
    christopher kit; daniel danny; david dave davy; deborah debbie; dorothy dolly dot dottie;
    edward ed eddie ned ted teddy; eleanor ellie nell nellie nelly nora; ellen nell nellie nelly;
    elizabeth bess bessie beth betsy betty libby liz lizzie lizzy; frances fanny; francis frank;
    gerald jerry; harriet hattie; henry hal hank harry; isabella bella; jacob jake;
    james jamie jem jim jimmy; john jack johnny; jonathan jon; joseph jo joe joey;
    josephine jo josie; katherine kate kathy katie kitty; lawrence larry; laurence larry laurie;
    margaret madge maggie meg peg peggy; michael mick mickey mike; nathaniel nate;
    nicholas nick nicky; oliver ollie; patricia patty trish; peter pete; philip phil pip;
    rebecca becca becky; richard dick rick ricky; robert bob bobby; sarah sally; sophia sophie
    sophy; stephen steve; steven steve; susan sue susie susy; theodore ted teddy; thomas tom
    tommy; victoria vicky; virginia ginny; wilhelmina mina; william bill billy wm"""
_FAMILIES: dict[str, set[str]] = {}
for _family in map(str.split, _NICKNAMES.split(";")):
    for _name in _family:
        _FAMILIES.setdefault(_name, set()).add(_family[0])
_SHORTEST = 3


def _stem(name: str) -> str:
    """Without the ending of Hucky, Siddy or Freddie."""
    for ending in ("ie", "y"):
        if len(stem := name.removesuffix(ending)) in range(_SHORTEST + 1, len(name)):
            return stem[:-1] if stem[-1] == stem[-2] and stem[-1] != "l" else stem
    return name


@lru_cache(maxsize=1 << 14)
def keys_of(name: str) -> frozenset[str]:
    """Two forms of a name share one of these, so no search need compare all pairs."""
    return frozenset([name[:_SHORTEST], *(each[:_SHORTEST] for each in _FAMILIES.get(name, ()))])


def may_be_one(first: str, second: str, by_spelling: bool = True) -> bool:
    """Both are in lower case. Spelling is weak evidence without a surname or frequent use."""
    if not _FAMILIES.get(first, {first}).isdisjoint(_FAMILIES.get(second, {second})):
        return True
    if not by_spelling or {gender_of_name(first), gender_of_name(second)} == {"male", "female"}:
        return False
    short, long = sorted((first, second), key=len)
    stem = _stem(short)
    # Louis and Louisa are two, as are Ann and Anna.
    is_clipped = len(stem) >= _SHORTEST and len(long) >= len(stem) + 3 and long.startswith(stem)
    return is_clipped or stem == _stem(long)
