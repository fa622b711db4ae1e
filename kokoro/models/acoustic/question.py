"""The pitch contour of a yes/no question (IK-3): a peak on top of the network's own contour.

The network's contour is moved but never flattened, because straight lines make a short question
sound artificial. Levels are in the units of `tones.py`.
"""

import torch
from torch import Tensor

from kokoro.models.acoustic.curves import lower_peaks

PEAK_SHARE = 0.75
"""The peak comes after this share of the accented vowel."""

_PEAK = 2.8
_FINAL_PEAK = 2.4  # A statement ends low, so a lower peak is enough on the last vowel.
_FINAL_SHARE = 0.25  # That last peak keeps this share of the network's movement.
_WIDTH_SECONDS = 0.08  # The peak is a bell curve with this standard deviation.
# The network's own peaks stay below these levels before and after the accent, so that they don't
# compete with it.
_BEFORE, _AFTER = 1.6, -0.2
# After the accent, the contour also moves by this share toward the bottom of the speaker's range.
_DROP_SHARE, _BOTTOM = 0.25, -2.4


def question_contour(own: Tensor, seconds: Tensor, is_final: Tensor) -> Tensor:
    """The contour for each accent, [accents, frames]. `own` is the network's, [1, frames].

    `seconds` is each frame's time from the peak, [accents, frames]. If the accent is on the last
    vowel (`is_final`), the pitch stays high.
    """
    head = lower_peaks(own, _BEFORE)
    tail = lower_peaks(own + _DROP_SHARE * (_BOTTOM - own), _AFTER)
    level = head + (seconds / (2 * _WIDTH_SECONDS)).clamp(0, 1) * (tail - head)
    under_peak = level.gather(1, seconds.abs().argmin(1, keepdim=True))
    rise_and_fall = level + _bell(seconds) * (_PEAK - under_peak)
    high = _FINAL_PEAK + _FINAL_SHARE * (head - under_peak)
    rise = head + _bell(seconds.clamp(max=0)) * (high - head)
    return torch.where(is_final, rise, rise_and_fall)


def _bell(seconds: Tensor) -> Tensor:
    return (-(seconds / _WIDTH_SECONDS).square() / 2).clamp(min=-30).exp()
