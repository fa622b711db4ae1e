"""Operations on pitch curves. Each takes and returns [curves, frames]."""

import torch
import torch.nn.functional as F
from torch import Tensor

_PEAK_FRAMES = 12  # A peak is lowered together with about this many frames on each side.


def smooth(curves: Tensor, kernel: Tensor) -> Tensor:
    """Convolve the curves with a kernel of odd length, repeating the edge frames."""
    radius = kernel.shape[0] // 2
    padded = F.pad(curves[:, None], (radius, radius), "replicate")
    return F.conv1d(padded, kernel[None, None])[:, 0]


def lower_peaks(curves: Tensor, ceiling: Tensor | float) -> Tensor:
    """Move each peak that is above `ceiling` down to it, and keep the peak's shape.

    Clipping would give the peak a flat top. Speech never holds one pitch exactly, so a flat top
    sounds like a machine.
    """
    width = 2 * _PEAK_FRAMES + 1
    excess = (curves - ceiling).clamp(min=0)
    nearby = F.max_pool1d(excess[:, None], width, 1, _PEAK_FRAMES)[:, 0]
    window = torch.hann_window(width + 1, device=curves.device)[1:]
    return curves - smooth(nearby, window / window.sum())
