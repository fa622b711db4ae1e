"""Applying an utterance's accents to the prosody that the network predicts.

This module uses only tensor operations, so that the same code runs in torch and in an exported
graph. All accents are computed at once. Times are in frames.
"""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kokoro.models.acoustic.curves import smooth
from kokoro.models.acoustic.question import PEAK_SHARE, question_contour
from kokoro.models.acoustic.tones import CONTOURS, Knot, Moment
from kokoro.settings.profile import CorpusProfile
from kokoro.voice.utterance import PAUSE, STRESSED_VOWEL, TONES, VOWEL, Utterance

SEMITONE = math.log(2) / 12

# A contour's unit is the standard deviation of the speaker's pitch, clamped to these limits. The
# lower limit keeps a monotone speaker's questions recognisable. The upper limit keeps an expressive
# speaker's questions from going too high.
_LEAST_UNIT, _MOST_UNIT = 2.5 * SEMITONE, 4 * SEMITONE
# This share of the network's own pitch movement is kept between an accent and a later stress.
_TAIL_SHARE = 0.45
# The predicted pitch changes two or three times as much from frame to frame as a recording's does,
# which makes the voice rough. Smoothing over this time brings it near the recordings' level.
_JITTER_SECONDS = 0.012
_MOST_RIPPLE = 0.15  # A consonant may bend a contour by at most this much, in the contour's units.
_RIPPLE_SECONDS = 0.03  # Faster pitch movements count as ripple, which consonants cause.
_CORNER_SECONDS = 0.014  # A contour's corners are smoothed over this time.
_CROSSFADE_SECONDS = 0.15  # The length of the fade between the network's pitch and a contour.
_QUICKEST_FALL_SECONDS = 0.14
_KNOTS = 8  # The number of knots in the longest line of any contour.
_FINAL, _BEFORE_VOWEL, _BEFORE_STRESS = range(3)  # The indices of a contour's lines.


class _Phrases(NamedTuple):
    """The timing of each accent's phrase. Each is [accents, 1], except for `moments`."""

    line: Tensor
    """Which of the contour's three lines applies."""
    moments: Tensor
    """[accents, moments]: the time of each `Moment`."""
    vowel_length: Tensor
    start: Tensor
    next_phone: Tensor
    """When speech resumes after the phrase."""

    def at(self, moment: Moment) -> Tensor:
        return self.moments[:, int(moment), None]


class Intonation(nn.Module):
    """Applies accents to the predicted pitch, durations and energy. It has no weights."""

    knots: Tensor  # [tones, lines, knots, the fields of a `Knot`]
    head: Tensor  # This field and the next three are [tones, 1]. `Contour` describes them.
    longer: Tensor
    louder: Tensor
    replaces: Tensor
    is_question: Tensor  # [tones, 1]: whether `question_contour` replaces the tone's lines
    mean: Tensor  # [speakers], the mean log pitch
    unit: Tensor
    jitter_kernel: Tensor
    ripple_kernel: Tensor
    corner_kernel: Tensor

    def __init__(self, profile: CorpusProfile, is_old: bool = False) -> None:
        super().__init__()
        self.rate = profile.audio.frame_rate
        self.crossfade = _CROSSFADE_SECONDS * self.rate
        contours = [CONTOURS[tone] for tone in TONES]
        pitches = [profile.statistics.log_pitch[speaker] for speaker in profile.speakers]
        lines = [(each.final, each.before_vowel, each.before_stress) for each in contours]
        for name, values in {
            "knots": [[_padded(line) for line in three] for three in lines],
            "head": [[each.head] for each in contours],
            "is_question": [[tone == "rise" and not is_old] for tone in TONES],
            "longer": [[each.longer] for each in contours],
            "louder": [[each.louder] for each in contours],
            "replaces": [[each.replaces] for each in contours],
            "mean": [pitch.mean for pitch in pitches],
            "unit": [min(max(pitch.std, _LEAST_UNIT), _MOST_UNIT) for pitch in pitches],
            "jitter_kernel": [1.0] if is_old else _gaussian(_JITTER_SECONDS * self.rate),
            "ripple_kernel": _gaussian(_RIPPLE_SECONDS * self.rate),
            "corner_kernel": _gaussian(_CORNER_SECONDS * self.rate),
        }.items():
            self.register_buffer(name, torch.tensor(values), persistent=False)

    def token_changes(self, utterance: Utterance[Tensor]) -> tuple[Tensor, Tensor]:
        """A factor on each token's length, and what is added to its energy. Each is [tokens]."""
        tone, vowel = utterance.accents[:, 0], utterance.accents[:, 1:2]
        is_accented = torch.arange(utterance.tokens.shape[0], device=vowel.device) == vowel
        longer = torch.where(is_accented, self.longer[tone], 1.0).prod(0)
        return longer, (is_accented * self.louder[tone]).sum(0)

    def forward(self, log_pitch: Tensor, durations: Tensor, utterance: Utterance[Tensor]) -> Tensor:
        """Smooth the predicted log pitch, [frames], and apply the accents.

        `durations` is [tokens].
        """
        log_pitch = smooth(log_pitch[None], self.jitter_kernel)[0]
        if utterance.accents.shape[0] == 0:
            return log_pitch
        tone, unit = utterance.accents[:, 0], self.unit[utterance.speaker]
        phrases = self._phrases(durations.float(), utterance)
        times = torch.arange(log_pitch.shape[0], device=log_pitch.device) + 0.5
        own = (log_pitch[None] - self.mean[utterance.speaker]) / unit
        slow = smooth(own, self.ripple_kernel)
        ripple = (own - slow).clamp(-_MOST_RIPPLE, _MOST_RIPPLE)

        moment, level, share, seconds = self.knots[tone, phrases.line[:, 0]].unbind(-1)
        knot_times = phrases.moments.gather(1, moment.long())
        knot_times = knot_times + share * phrases.vowel_length + seconds * self.rate
        line = _interpolate(knot_times, level, times)
        kept = self._kept_share(self.head[tone], knot_times[:, 1:2], phrases, times)
        contour = smooth(line + kept * slow.clamp(-2, 2), self.corner_kernel) + ripple
        asked = self._questions(own, phrases, times)
        contour = torch.where(self.is_question[tone], asked, contour)

        replaces = self.replaces[tone]
        opacity = replaces * self._window(phrases, times)
        layers = torch.where(replaces, opacity * contour, smooth(line, self.ripple_kernel))
        return log_pitch + (_overlay(own, layers, opacity) - own[0]) * unit

    def _phrases(self, durations: Tensor, utterance: Utterance[Tensor]) -> _Phrases:
        _, vowel, start, stop = utterance.accents[..., None].unbind(1)
        at = torch.arange(durations.shape[0], device=durations.device)
        ends = durations.cumsum(0)
        starts = ends - durations
        never = ends[-1] + self.rate

        def total(tokens: Tensor) -> Tensor:
            return (durations * tokens).sum(1, keepdim=True)

        def earliest(times: Tensor, tokens: Tensor) -> Tensor:
            return torch.where(tokens, times, never).amin(1, keepdim=True)

        def latest(times: Tensor, tokens: Tensor) -> Tensor:
            return (times * tokens).amax(1, keepdim=True)

        tail = (at > vowel) & (at < stop)
        vowels = tail & (utterance.kinds >= VOWEL)
        stresses = tail & (utterance.kinds == STRESSED_VOWEL)
        has_vowel, has_stress = vowels.any(1, keepdim=True), stresses.any(1, keepdim=True)
        after = torch.maximum(
            earliest((starts + ends) / 2, vowels) * has_vowel,
            total(at <= vowel) + _QUICKEST_FALL_SECONDS * self.rate,
        )
        stress_start = latest(starts, stresses)
        moments = {
            Moment.VOWEL: total(at < vowel),
            Moment.AFTER: after,
            Moment.SLOPE: torch.minimum(after, stress_start),
            Moment.STRESS_START: stress_start,
            Moment.STRESS_END: latest(ends, stresses),
            Moment.END: total(at < stop),
        }
        return _Phrases(
            line=torch.where(has_stress, _BEFORE_STRESS, has_vowel * _BEFORE_VOWEL),
            moments=torch.cat([moments[moment] for moment in Moment], 1),
            vowel_length=total(at == vowel),
            start=total(at < start),
            next_phone=earliest(starts, (at >= stop) & (utterance.kinds != PAUSE)),
        )

    def _kept_share(self, head: Tensor, onset: Tensor, phrases: _Phrases, times: Tensor) -> Tensor:
        """The share of the network's own pitch movement that each contour keeps, [accents, frames].

        Some movement is kept before the accent. Some is also kept in a long stretch after the
        accent, where a straight line would sound monotonous.
        """
        after, stress = phrases.at(Moment.AFTER), phrases.at(Moment.STRESS_START)
        fade = ((stress - after) / 2).clamp(1e-3, self.crossfade)
        in_tail = (torch.minimum(times - after, stress - times) / fade).clamp(0, 1)
        return head * ((onset - times) / self.crossfade).clamp(0, 1) + _TAIL_SHARE * in_tail

    def _questions(self, own: Tensor, phrases: _Phrases, times: Tensor) -> Tensor:
        peak = phrases.at(Moment.VOWEL) + PEAK_SHARE * phrases.vowel_length
        return question_contour(own, (times - peak) / self.rate, phrases.line == _FINAL)

    def _window(self, phrases: _Phrases, times: Tensor) -> Tensor:
        """[accents, frames]: 1 over each phrase and the pause after it, fading to 0 outside."""
        start = phrases.start - self.crossfade
        end = torch.maximum(phrases.at(Moment.END) + self.crossfade, phrases.next_phone)
        return (torch.minimum(times - start, end - times) / self.crossfade).clamp(0, 1)


def _interpolate(knot_times: Tensor, levels: Tensor, times: Tensor) -> Tensor:
    """Interpolate linearly between the knots, [accents, knots]. Returns [accents, frames].

    In a short phrase, a knot's time may be earlier than that of a previous knot. Such a knot is
    left out.
    """
    at = torch.arange(_KNOTS, device=times.device)
    so_far = at <= at[:, None]
    in_order = knot_times >= torch.where(so_far, knot_times[:, None], -math.inf).amax(2)
    last_in_order = (at.float() * so_far * in_order[:, None]).amax(2).long()
    knot_times, levels = knot_times.gather(1, last_in_order), levels.gather(1, last_in_order)
    lengths = (knot_times[:, 1:] - knot_times[:, :-1]).clamp(min=1e-3)
    progress = ((times - knot_times[:, :-1, None]) / lengths[..., None]).clamp(0, 1)
    return levels[:, :1] + (progress * (levels[:, 1:] - levels[:, :-1])[..., None]).sum(1)


def _overlay(base: Tensor, layers: Tensor, opacity: Tensor) -> Tensor:
    """Blend the layers, [accents, frames], onto `base`, [1, frames], one after another.

    Each layer changes the result to `result * (1 - opacity) + layer`.
    """
    # ONNX has no cumulative product, so the products are sums of logarithms.
    log_visible = (1 - opacity).clamp(min=1e-10).log().flip(0).cumsum(0).flip(0)
    visible = F.pad(log_visible, (0, 0, 0, 1)).exp()
    return (torch.cat([base, layers]) * visible).sum(0)


def _padded(line: list[Knot]) -> list[Knot]:
    """Pad a line to `_KNOTS` knots. A new first knot starts it from the speaker's mean pitch."""
    lead_in = line[0]._replace(level=0.0, seconds=line[0].seconds - _CROSSFADE_SECONDS)
    return [lead_in, *line, *[line[-1]] * (_KNOTS - 1 - len(line))]


def _gaussian(deviation: float) -> list[float]:
    radius = int(4 * deviation + 0.5)
    bell = [math.exp(-0.5 * (at / deviation) ** 2) for at in range(-radius, radius + 1)]
    return [value / sum(bell) for value in bell]
