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
    excess = F.pad((curves - ceiling).clamp(min=0), (_PEAK_FRAMES, _PEAK_FRAMES))
    frames = torch.arange(curves.shape[1], device=curves.device)
    offsets = torch.arange(2 * _PEAK_FRAMES + 1, device=curves.device)
    nearby = excess[:, frames[:, None] + offsets].amax(2)  # max_pool1d needs a fixed length in ONNX
    window = torch.hann_window(2 * _PEAK_FRAMES + 2, device=curves.device)[1:]
    return curves - smooth(nearby, window / window.sum())
