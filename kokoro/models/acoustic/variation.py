"""Stochastic prosody: how one reading of a sentence differs from the average reading.

The predictors are regressions, so they give the average of all readings, which sounds flat. A
small flow-matching model (Lipman et al., 2023) learns their residuals: for each token, the error
in its log duration and in its pitch.
"""

import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kokoro.models.acoustic.curves import lower_peaks
from kokoro.models.layers.blocks import Stack, StackShape

SEEDS = 65521
"""The number of different readings that seeds can give for one sentence."""

# Only this share of a sampled residual is applied, because full residuals make words harder to
# recognise. The rest of the variation comes from widening the average pitch contour.
_SAMPLE_SHARE = 0.5
_STEPS = 8  # The number of steps in which a reading is sampled.
_DRAWS = 3  # A training step uses each clip at this many noise levels.
_USUAL = (0.3, 0.55)  # roughly, the standard deviations of the two residuals
# A sampled residual is limited to this many standard deviations. A larger residual would sound like
# a word stress.
_FARTHEST = 2.2
_HIGHEST = 1.8  # The limit for a new pitch peak, in standard deviations of the speaker's pitch.
_HEADROOM = 0.4  # Clipping starts this far below the limit.
_SMOOTHING_FRAMES = 15
_SEED_STRIDE = 10007


class Variation(nn.Module):
    """The flow-matching model of the residuals.

    Its inputs are detached, so its loss changes no other part of the network.
    """

    loop: Tensor
    usual: Tensor

    def __init__(self, hint_width: int, shape: StackShape) -> None:
        super().__init__()
        self.stack = Stack(hint_width + 7, shape, 2)
        self.stack.start_at_zero()  # Before training, the model gives the average reading.
        loop = np.random.RandomState(1).standard_normal((SEEDS, 2))  # stable across NumPy versions
        self.register_buffer("loop", torch.from_numpy(loop).float(), persistent=False)
        self.register_buffer("usual", torch.tensor(_USUAL), persistent=False)

    def errors(self, residuals: Tensor, hints: Tensor, present: Tensor, seed: Tensor) -> Tensor:
        """The loss, [batch, tokens]: the squared error of `residuals` recovered from noise.

        `residuals` is [batch, tokens, 2], `hints` is [batch, tokens, width], `present` is true
        for the tokens that take any time, and `seed` is [batch].
        """
        draws = torch.arange(_DRAWS, device=seed.device)[:, None]
        seeds = (seed * _DRAWS + draws).flatten()
        time = ((draws + (seed * _SEED_STRIDE % 997) / 997) / _DRAWS).view(-1, 1, 1)
        true = (residuals.detach() / self.usual).repeat(_DRAWS, 1, 1)
        noisy = time * true + (1 - time) * self._noise(seeds, hints.shape[1])
        hints, present = hints.detach().repeat(_DRAWS, 1, 1), present.repeat(_DRAWS, 1)
        found = self._denoise(noisy, *_time_features(time, hints.shape[1]), hints, present)
        errors = (found - true).square().mean(-1) * present
        return errors.unflatten(0, (_DRAWS, -1)).mean(0)

    def sample(self, hints: Tensor, present: Tensor, seed: Tensor) -> Tensor:
        """One reading's residuals, [batch, tokens, 2]."""
        x = self._noise(seed, hints.shape[1])
        times = torch.arange(_STEPS, device=x.device).view(-1, 1, 1) / _STEPS
        scales, features = _time_features(times, x.shape[1])
        for step in range(_STEPS):
            found = self._denoise(
                x, scales[step], features[step].expand(x.shape[0], -1, -1), hints, present
            )
            x = x + (found - x) / (_STEPS - step)
        return x.clamp(-_FARTHEST, _FARTHEST) * self.usual * present[..., None]

    def _denoise(
        self, noisy: Tensor, scale: Tensor, features: Tensor, hints: Tensor, present: Tensor
    ) -> Tensor:
        return self.stack(torch.cat([hints, noisy * scale, noisy, features], -1), present).float()

    def _noise(self, seed: Tensor, length: int) -> Tensor:
        """Read noise from a fixed table, at a place that the seed picks.

        So every device and the ONNX graph get the same noise.
        """
        start = (seed[:, None] % SEEDS) * _SEED_STRIDE
        return self.loop[(torch.arange(length, device=seed.device) + start) % SEEDS]


def _time_features(time: Tensor, length: int) -> tuple[Tensor, Tensor]:
    """Return a scale and features, [n, length, 3], for the flow times [n, 1, 1].

    Time 0 is pure noise and time 1 is data. If residuals were independent, a noisy residual
    multiplied by the scale would be the best estimate of the true residual.
    """
    angle = math.pi * time
    features = torch.cat([angle.cos(), angle.sin(), time], -1).expand(-1, length, -1)
    return time / (time.square() + (1 - time).square()), features


def token_changes(sampled: Tensor, is_pause: Tensor, is_spoken: Tensor) -> tuple[Tensor, Tensor]:
    """What sampled residuals add to each token's log duration and pitch, each [1, tokens].

    A word's phones all get the same change of duration, because Russian stress is heard in a
    vowel's length relative to the neighbouring vowels. The changes of pitch have a mean of zero, so
    that the speaker's mean pitch stays the same.
    """
    duration, pitch = (sampled * _SAMPLE_SHARE).unbind(-1)
    word = 2 * is_pause.long().cumsum(1) - is_pause.long()  # each pause has a number of its own
    same_word = (word[:, :, None] == word[:, None, :]).float()
    word_duration = (same_word @ duration[..., None])[..., 0] / same_word.sum(-1)
    mean_pitch = (pitch * ~is_pause).sum() / (~is_pause).sum().clamp(min=1)
    return word_duration, pitch - mean_pitch * is_spoken


def varied_pitch(average: Tensor, voiced: Tensor, change: Tensor, widening: Tensor) -> Tensor:
    """The normalised pitch of one reading, [1, frames].

    It is the average contour, widened by the share `widening`, plus the smoothed `change`.
    """
    mean = (average * voiced).sum() / voiced.sum().clamp(min=1)
    widened = average + widening * (average - mean)
    window = torch.hann_window(_SMOOTHING_FRAMES + 1, device=change.device)[1:]
    kernel = (window / window.sum())[None, None]
    smoothed = F.conv1d(change[:, None], kernel, padding=_SMOOTHING_FRAMES // 2)[:, 0]
    return widened + smoothed


def lower_new_peaks(varied: Tensor, average: Tensor) -> Tensor:
    """Lower the peaks that variation added. In Russian, a tall peak is heard as a question."""
    return lower_peaks(varied, average.clamp(min=_HIGHEST))


def clip_new_peaks(varied: Tensor, average: Tensor) -> Tensor:
    """Flatten the peaks that variation added, as a voice of format version 2 does."""
    excess = (varied - (_HIGHEST - _HEADROOM)).clamp(min=0)
    rounded = varied - excess + _HEADROOM * (excess / _HEADROOM).tanh()
    return torch.maximum(rounded, torch.minimum(varied, average))
