"""The pitch contour of a yes/no question (IK-3): a peak on top of the network's own contour.

Straight lines would remove the network's small pitch movements, and a short question then sounds
artificial. Levels are in the units of `tones.py`.
"""

import torch
from torch import Tensor

PEAK_SHARE = 0.75
"""The peak comes after this share of the accented vowel."""

_PEAK = 2.8
_WIDTH_SECONDS = 0.08  # The peak is a bell curve with this standard deviation.
# The network's own peaks stay below these levels, so that they don't compete with the accent. The
# levels apply before the accent, just after it, and at the end of the phrase.
_BEFORE, _AFTER, _AT_THE_END = 1.3, 0.2, -1.2


def question_contour(own: Tensor, seconds: Tensor, end: Tensor, is_final: Tensor) -> Tensor:
    """The contour for each accent, [accents, frames]. `own` is the network's, [1, frames].

    `seconds` is each frame's time from the peak, [accents, frames], and `end` is the time of the
    phrase's end, [accents, 1]. If the accent is on the last vowel (`is_final`), the pitch stays
    high.
    """
    fall = 2 * _WIDTH_SECONDS
    progress = ((seconds - fall) / (end - fall).clamp(min=1e-3)).clamp(0, 1)
    head = _below(_BEFORE, own)
    tail = torch.minimum(_below(_AFTER, own), _AFTER + progress * (_AT_THE_END - _AFTER))
    level = head + (seconds / fall).clamp(0, 1) * (tail - head)
    under_peak = level.gather(1, seconds.abs().argmin(1, keepdim=True))
    bell = (-(seconds / _WIDTH_SECONDS).square() / 2).clamp(min=-30).exp()
    return torch.where(is_final & (seconds > 0), _PEAK, level + bell * (_PEAK - under_peak))


def _below(ceiling: float, levels: Tensor) -> Tensor:
    """Compress the positive levels, so that they keep their shape but never reach `ceiling`."""
    return torch.minimum(levels, ceiling * (levels / ceiling).tanh())
