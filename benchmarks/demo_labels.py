"""The demo corpus's own texts and phone labels: a reference to check against, never input."""

import re
from dataclasses import dataclass
from pathlib import Path

PAUSE = "pau"
STRESSED = frozenset(("aa", "ee", "ii", "oo", "uu", "yy"))
VOWELS = STRESSED | {"a", "e", "i", "u", "y", "ae", "ay", "ur"}


@dataclass(frozen=True)
class Label:
    phone: str
    start: float
    end: float


def read_texts(source: Path) -> dict[str, str]:
    """Each clip's text by its id, with the corpus's + before some stressed vowels."""
    listing = (source / "etc" / "txt.done.data").read_text(encoding="utf-8")
    return dict(re.findall(r'^\(\s*(\S+)\s+"(.*)"\s*\)\s*$', listing, re.MULTILINE))


def read_labels(source: Path, clip: str) -> list[Label]:
    """A clip's phones and pauses in order, with times in seconds."""
    lines = (source / "lab" / f"{clip}.lab").read_text(encoding="utf-8").partition("#")[2]
    labels: list[Label] = []
    for end, _colour, phone in map(str.split, lines.strip().splitlines()):
        labels.append(Label(phone, labels[-1].end if labels else 0.0, float(end)))
    return labels
