"""How treebanks write the marks that their own notation needs."""

BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
QUOTES = {"``": '"', "''": '"'}
# Given words as a parser met them in running text. An empty word must still be something.
AS_WRITTEN = BRACKETS | QUOTES | {"/.": ".", "/?": "?", "": "_"}
