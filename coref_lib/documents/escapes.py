"""How treebanks write the marks that their own notation needs."""

BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
QUOTES = {"``": '"', "''": '"'}
# Given words as a parser met them in running text. An empty word must still be something.
AS_WRITTEN = BRACKETS | QUOTES | {"/.": ".", "/?": "?", "": "_"}


def as_shown(text: str) -> str:
    """Words with spaces between them, for people to read. Heads are in lower case."""
    if "-" not in text:
        return text
    return " ".join(BRACKETS.get(word.upper(), word) for word in text.split(" "))
