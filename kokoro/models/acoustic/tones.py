"""The pitch contour of each tone.

A level is in units of the speaker's range: 0 is their mean pitch, and 1 is one standard deviation
above it. The shapes follow Bryzgunova's intonation constructions (IK). The sizes follow the demo
corpus's recordings.
"""

from enum import IntEnum
from typing import NamedTuple

from kokoro.text.utterance import Tone


class Moment(IntEnum):
    """The points in a phrase from which a contour's knots are timed."""

    VOWEL = 0
    """The start of the accented vowel."""
    AFTER = 1
    """The end of a pitch fall after the accent. It is usually the middle of the next vowel."""
    SLOPE = 2
    """The earlier of AFTER and STRESS_START."""
    STRESS_START = 3
    """The start of the phrase's last stressed vowel, if that vowel follows the accent."""
    STRESS_END = 4
    END = 5
    """The end of the phrase."""


class Knot(NamedTuple):
    """A point of a contour. Straight lines join the knots."""

    moment: Moment
    level: float
    share: float = 0.0
    """The knot comes after its moment by this share of the accented vowel's length."""
    seconds: float = 0.0
    """A further delay of the knot, in seconds."""


class Contour(NamedTuple):
    """The pitch contour of a tone.

    It has three alternative lines, because its shape depends on what follows the accented vowel.
    """

    final: list[Knot]
    """For an accent on the phrase's last vowel."""
    before_vowel: list[Knot]
    """For an accent with only unstressed vowels after it."""
    before_stress: list[Knot]
    """For an accent with a stressed vowel after it."""
    head: float = 1.0
    """The share of the network's own pitch movement that is kept before the accent."""
    longer: float = 1.0
    """A factor on the accented vowel's length."""
    louder: float = 0.0
    """This is added to the accented vowel's energy, in standard deviations."""
    replaces: bool = True
    """Whether the line replaces the network's pitch over its phrase, or is only added to it."""


def _onset(level: float, seconds: float = -0.09) -> Knot:
    """The knot at which a pitch movement starts, in the consonant before the accented vowel."""
    return Knot(Moment.VOWEL, level, seconds=seconds)


def _vowel(share: float, level: float, seconds: float = 0.0) -> Knot:
    return Knot(Moment.VOWEL, level, share, seconds)


def _end(level: float, seconds: float = 0.0) -> Knot:
    return Knot(Moment.END, level, seconds=seconds)


def _rise() -> Contour:
    """IK-3, a yes-no question: a sharp rise on the stressed syllable, then a fall on later ones.

    Only voices of format versions 1 and 2 use these lines. Newer voices use `question_contour`.
    """
    leap = [_onset(0.1), _vowel(0.1, 1.5), _vowel(0.55, 2.7), _vowel(1.1, 2.8)]
    falling = [*leap, Knot(Moment.AFTER, -0.7), _end(-1.6)]
    return Contour(leap, falling, falling, head=0.35, longer=1.15, louder=0.15)


def _peak(height: float) -> tuple[list[Knot], list[Knot]]:
    """Two falling lines: for an accent on the last vowel, and for an earlier accent.

    Both peak early in the vowel, unlike a question's rise.
    """
    top = [_onset(0.3, -0.12), _vowel(0.05, height), _vowel(0.35, height)]
    return [*top, _vowel(1, -1.2)], [*top, _vowel(1, -0.6, 0.08), _end(-1.5)]


def _fall() -> Contour:
    """IK-2, a wh-question: a peak, a slope down from it, and a drop on the last stress."""
    peak = [_onset(0.5), _vowel(0.3, 1.8), _vowel(0.9, 1.8)]
    slope = [Knot(Moment.SLOPE, 0.8), Knot(Moment.STRESS_START, 0.1)]
    drop = [Knot(Moment.STRESS_END, -1.2), _end(-1.8)]
    return Contour(*_peak(1.6), [*peak, *slope, *drop], head=0.6, longer=1.1, louder=0.15)


def _dip() -> Contour:
    """IK-4, a follow-up question: low on the stressed syllable, then a climb to the end."""
    final = [_onset(0), _vowel(0, -0.9), _vowel(0.3, -0.8), _vowel(0.95, 1.8)]
    climb = [_onset(0), _vowel(0.3, -0.9), _vowel(0.9, -0.8), Knot(Moment.AFTER, 1.2), _end(1.7)]
    return Contour(final, climb, climb, head=0.35, longer=1.3)


def _emphasis() -> Contour:
    final, falling = _peak(2.3)
    return Contour(final, falling, falling, head=0.35, longer=1.4, louder=0.3)


def _close() -> Contour:
    """IK-1: the plain fall of a statement."""
    line = [_onset(0.3), _vowel(0.1, 0.3), _vowel(1, -1.1), _end(-1.7)]
    return Contour(line, line, line, head=0.8)


def _hold() -> Contour:
    """IK-6: the pitch goes up and stays up, because the sentence goes on."""
    line = [_onset(0), _vowel(0.8, 1.0), _end(0.6)]
    return Contour(line, line, line)


def _lift(height: float) -> Contour:
    """A small rise on one word.

    It is added to the network's pitch and doesn't replace it, because the network learns the
    intonation of commas from any corpus.
    """
    line = [_onset(0), _vowel(0.7, height), _end(height), _end(0, 0.15)]
    return Contour(line, line, line, replaces=False)


CONTOURS: dict[Tone | None, Contour] = {
    None: _lift(0),
    "rise": _rise(),
    "fall": _fall(),
    "dip": _dip(),
    "emphasis": _emphasis(),
    "close": _close(),
    "hold": _hold(),
    "list": _lift(0.45),
    "comma": _lift(0.35),
}
