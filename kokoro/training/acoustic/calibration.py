"""Measuring how much smoother a trained voice speaks than its speaker does.

The voice speaks some of its training sentences, and the result is compared with their recordings.
The words are spoken in reverse order. A voice partly memorises a small corpus, so the original
sentences would hide how smooth it is on a new text.
"""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kokoro.audio.mel import log_mel
from kokoro.audio.pitch import pitch_spread
from kokoro.models.acoustic.contrast import Blur, fit_blur
from kokoro.models.acoustic.inference import MelGenerator
from kokoro.models.acoustic.model import AcousticModel
from kokoro.models.vocoder.starter import STARTERS
from kokoro.models.vocoder.vocoders import Vocoder
from kokoro.settings.vocoder import VocoderSettings
from kokoro.training.data.examples import Example
from kokoro.training.task import Load
from kokoro.voice.utterance import Utterance, plain_utterance

# The pitch is measured on about four minutes of speech, and the mel on about one minute.
_MEASURED_FRAMES, _VOCODED_FRAMES = 20_000, 6_000
_MOST_WIDENING = 0.5


@torch.no_grad()
def calibrate(model: AcousticModel, load: Load, examples: Sequence[Example]) -> None:
    """Set `widening` and `blur` in the model's `postprocessing`."""
    some = examples[:: math.ceil(sum(example.frames for example in examples) / _MEASURED_FRAMES)]
    generator, is_pause = MelGenerator(model), np.array(model.profile.token_is_pause)
    mels, pitches, utterances = [], [], []
    for example in some:
        batch = load([example])
        mels.append(batch.mel[0, : example.frames])
        pitches.append((batch.log_pitch.exp() * batch.voiced)[0])
        tokens = reverse_words(example.tokens, is_pause)
        utterances.append(generator.tensors(plain_utterance(tokens, example.speaker)))
    fitted = model.postprocessing
    if model.variation:
        fitted.widening = _fit_widening(generator, utterances, _mean_spread(pitches))
    # The autoregressive decoder has no postfilter, because it is too slow to speak for minutes.
    if model.stop_head is None:
        few = slice(None, None, math.ceil(sum(map(len, mels)) / _VOCODED_FRAMES))
        fitted.blur = _fit_postfilter(generator, utterances[few], torch.cat(mels[few]).cpu())


def reverse_words(tokens: NDArray[np.int64], is_pause: NDArray[np.bool_]) -> list[int]:
    """Reverse the order of a sentence's words. The punctuation stays where it was."""
    runs = np.split(tokens, np.flatnonzero(np.diff(is_pause[tokens])) + 1)
    words = [run for run in runs if not is_pause[run[0]]]
    return [int(token) for run in runs for token in (run if is_pause[run[0]] else words.pop())]


def _fit_widening(
    generator: MelGenerator, utterances: Sequence[Utterance[Tensor]], wanted: float
) -> float:
    """The widening that gives the `wanted` pitch spread, which grows about linearly with it."""
    limits, spreads = (0, _MOST_WIDENING), []
    for limit in limits:
        generator.model.postprocessing.widening = limit
        spreads.append(_mean_spread(generator.prosody(it).pitch for it in utterances))
    return round(float(np.interp(wanted, spreads, limits)), 3)


def _fit_postfilter(
    generator: MelGenerator, utterances: Sequence[Utterance[Tensor]], recorded: Tensor
) -> Blur:
    """Fit the postfilter to the sound of the shipped vocoder, or to the mel if none fits."""
    audio, spoken = generator.model.profile.audio, [generator(it) for it in utterances]
    predicted = torch.cat([it.mel for it in spoken]).cpu()
    if audio not in STARTERS:
        return fit_blur(recorded, predicted, lambda mel: mel)
    pitch = torch.cat([it.pitch for it in spoken]).cpu()
    vocoder = Vocoder(VocoderSettings(kind="blend"), audio, torch.device("cpu"))

    def vocoded(mel: Tensor) -> Tensor:
        return torch.from_numpy(log_mel(vocoder(mel, pitch).numpy(), audio))

    return fit_blur(recorded, predicted, vocoded)


def _mean_spread(pitches: Iterable[Tensor]) -> float:
    spreads = [pitch_spread(pitch.cpu().numpy()) for pitch in pitches]
    return fmean([spread for spread in spreads if spread is not None] or [0])
