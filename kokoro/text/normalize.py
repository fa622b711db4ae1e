"""Writing out whatever is not yet Russian words."""

import re

from kokoro.text.cleaning import ACUTE, clean
from kokoro.text.words import unmarked


def normalize(text: str) -> str:
    return unmarked(spell_out(clean(text)))


def spell_out(text: str) -> str:
    if re.search(r"[\dA-Za-z]", text):
        from ru_normalizr import NormalizeOptions, Normalizer

        options = NormalizeOptions(mode="tts", letter_vowel_mode="single", remove_links=False)
        text = Normalizer(options).normalize(text.replace(ACUTE, ""))
    return re.sub(f"(.){ACUTE}", r"+\1", text.replace("+", " плюс "))
