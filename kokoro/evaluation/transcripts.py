"""Counting a recogniser's errors."""

import re
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from kokoro.text.normalize import normalize


@dataclass(frozen=True)
class Errors:
    """Edit distances to a reference, in characters (spaces too) and in words."""

    characters: int
    words: int


def comparable(text: str) -> str:
    """Reduce a text to what can be heard: numbers as words, no case, punctuation, stress or ё."""
    return " ".join(re.findall(r"[^\W_]+", normalize(text).lower().replace("ё", "е")))


def count_errors(reference: str, heard: str) -> Errors:
    """Compare two texts that have been through `comparable`."""
    return Errors(
        characters=Levenshtein.distance(reference, heard),
        words=Levenshtein.distance(reference.split(), heard.split()),
    )
