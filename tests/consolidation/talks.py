"""One conversation in each of the forms that people bring."""

from html import escape

TURNS = [
    ("Maria Lopez", "Did you send the report to R&D, Tom?"),
    ("Tom Reed", "Yes, I sent it to Carol on Monday. She said that I should ask Maria."),
    ("Priya", "I'm meeting Carol today, so I can ask her about it."),
    ("Maria Lopez", "Good. I will tell my team."),
]


def clock(seconds, point="."):
    return f"00:{seconds // 60:02}:{seconds % 60:02}{point}000"


def as_lines(turns, pattern="{who}: {said}\n"):
    return "".join(pattern.format(who=w, said=s, at=clock(n)[:8]) for n, (w, s) in enumerate(turns))


def as_webvtt(turns):
    cues = (
        f"{clock(n)} --> {clock(n + 1)}\n{f'<v {escape(who)}>' if who else ''}{escape(said)}\n"
        for n, (who, said) in enumerate(turns)
    )
    return "\n".join(["WEBVTT\n", "NOTE Ann: I am no cue.\n", *cues])


def as_srt(turns, most_words=4):
    """Cut to fit a screen, with a name at the start of each turn."""
    lines = [
        f"{who}: " * (not at) + " ".join(said.split()[at : at + most_words])
        for who, said in turns
        for at in range(0, len(said.split()), most_words)
    ]
    cues = (f"{n + 1}\n{clock(n, ',')} --> {clock(n + 1, ',')}\n{s}\n" for n, s in enumerate(lines))
    return "\n".join(cues)


def turns_of(key):
    """Of a row of OntoGUM's transcripts. A line without a label has no speaker."""
    labels, at = dict(key["labels"]), 0
    for line in key["text"].split("\n"):
        who = key["text"][at : labels.get(at, at)]
        at += len(line) + 1
        if line.strip():
            yield who, line.removeprefix(f"{who}: ")
