"""Russian words inside a text, and the + that marks a stressed vowel."""

import re
from collections.abc import Iterable

VOWEL_LETTERS = "аеёиоуыэюяАЕЁИОУЫЭЮЯ"
LETTERS = "а-яёА-ЯЁ"
"""The inside of a character class."""

WORD = re.compile(rf"[{LETTERS}+]+(?:-[{LETTERS}+]+)*")
"""A word of normalised text, where every + is a stress mark. Hyphens don't split it."""

_MARK = re.compile(rf"\+(?=[{VOWEL_LETTERS}])")


def unmarked(text: str) -> str:
    return _MARK.sub("", text)


def vowel_positions(word: str) -> list[int]:
    return [position for position, letter in enumerate(word) if letter in VOWEL_LETTERS]


def with_mark(word: str, position: int) -> str:
    return f"{word[:position]}+{word[position:]}"


def folded(word: str) -> str:
    """The form in which spellings of one word compare equal."""
    return unmarked(word).lower().replace("ё", "е")


def in_case_of(model: str, word: str) -> str:
    """Give `word` a capital letter if `model` starts with one."""
    if not unmarked(model)[:1].isupper():
        return word
    first = 2 if word.startswith("+") else 1
    return word[:first].upper() + word[first:]


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the literal words, the longest first."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))})"
