"""Choosing each word's stress: the text's marks, then the lexicon, then the model."""

import re

from kokoro.text.accentor import guess_stress
from kokoro.text.lexicon import Lexicon
from kokoro.text.words import WORD, folded, in_case_of, unmarked, word_set

PREPOSITIONS = word_set(
    "без безо близ в во для до за из изо из-за из-под к ко меж на над о об обо от ото перед "
    "передо по под подо пред предо при про с со у через чрез"
)
ENCLITICS = word_set("б бы ж же ли ль")
_CONJUNCTIONS = word_set("а и но")
_PROCLITICS = PREPOSITIONS | word_set("не ни")
_WEAK_FIRST_PARTS = word_set("по во из")
_WEAK_LAST_PARTS = word_set("то ка либо нибудь таки де тка")
_TAKE_STRESS = word_set("без за из на не по под")
_STRESS_ON_FIRST = frozenset(
    f"{first} {second}"
    for first, seconds in {
        "не": "был было были",
        "за": "руку руки ногу ноги голову спину город городом ухо уши волосы нос ночь",
        "на": "пол ногу ноги руки руку голову спину ночь бок ухо землю",
        "по": "полу",
        "под": "руку руки ноги гору",
        "из": "дому лесу носу виду",
        "без": "вести толку",
    }.items()
    for second in seconds.split()
)


def add_stress(text: str, lexicon: Lexicon) -> str:
    """Mark a normalised text. A word that stays unmarked leans on its neighbour."""
    gaps = WORD.split(text)
    given = [lexicon.reading(word) for word in WORD.findall(text)]
    guesses = iter(guess_stress(unmarked(_joined(gaps, given))))
    words = [_merged(word, [next(guesses) for _ in word.split("-")]) for word in given]
    plain = [folded(word) for word in given]
    # joined[i]: no punctuation parts word i from the one before it.
    joined = [False, *(not gap.strip(" \"«»'") for gap in gaps[1:-1]), False]

    for i, word in enumerate(plain):
        following = plain[i + 1] if joined[i + 1] else ""
        if "+" not in given[i] and _is_clitic(word, following, joined[i], i + 1 == len(plain)):
            words[i] = given[i]
    for i in range(1, len(words)):
        if joined[i] and "+" not in given[i]:
            marked = "+" in given[i - 1] and plain[i - 1] in _TAKE_STRESS
            if marked or f"{plain[i - 1]} {plain[i]}" in _STRESS_ON_FIRST:
                words[i - 1] = re.sub("(?i)[аеио]", r"+\g<0>", unmarked(words[i - 1]), count=1)
                words[i] = unmarked(words[i])
    return _joined(gaps, words)


def _is_clitic(word: str, following: str, follows_word: bool, is_last: bool) -> bool:
    if word in _CONJUNCTIONS:
        return not is_last
    if word in ENCLITICS:
        return follows_word
    if word == "надо":
        return following in ("мной", "мною", "всем", "всеми")
    if word == "да":
        return following == "и"
    return word in _PROCLITICS and bool(following)


def _merged(given: str, guesses: list[str]) -> str:
    """Take the model's guess for each part of a hyphenated word that needs one."""
    parts = given.split("-")
    if "+" in given:  # a mark on «по-р+усски» or «к+ак-то» speaks for the whole word
        guesses = [_keep_mark(part, guess) for part, guess in zip(parts, guesses, strict=True)]
    for i, part in enumerate(parts):
        weak = _WEAK_LAST_PARTS if i else _WEAK_FIRST_PARTS
        if len(parts) > 1 and part.lower() in weak and folded(given) not in PREPOSITIONS:
            guesses[i] = part
    word = "-".join(guesses)
    if "+" not in given and folded(given) in _FIXED:
        return in_case_of(given, _FIXED[folded(given)])
    return word


def _keep_mark(part: str, guess: str) -> str:
    """A marked е stays as it is: «вс+е» is how a user says that it isn't ё."""
    return part if "+" in part else guess


_FIXED = {
    folded(word): word
    for word in word_set("по-м+оему по-тв+оему по-св+оему вс+ё-таки из-з+а из-п+од")
}


def _joined(gaps: list[str], words: list[str]) -> str:
    return "".join(gap + word for gap, word in zip(gaps, [*words, ""], strict=True))
