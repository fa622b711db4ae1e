"""A postfilter against over-smoothing. It restores the recordings' contrast in a predicted mel.

A regression averages whatever it can't predict. So a predicted mel has flatter formants and slower
onsets than a real one, especially on a small corpus. The postfilter splits the mel into detail of a
few sizes, in time and across the bands. It then amplifies each part. The weaker a part is compared
with the recordings, the more it is amplified. A limiter then keeps the sharpened peaks from getting
louder than the prediction, because that would change the timbre.
"""

from collections.abc import Callable, Iterable

import torch
from pydantic import BaseModel, ConfigDict
from torch import Tensor, nn

REACH = 10  # The postfilter sees this many frames on each side of a frame.

_FRAMES = (1.0, 4.0)  # the widths of the Gaussian filters that separate the sizes
_SHARES_OF_THE_BANDS = (1 / 80, 2.5 / 80, 7 / 80)
# The limit on a ratio. Detail that is even weaker is noise, and the vocoder adds noise itself.
_MOST_RATIO = 3.0
_ROUNDS = 3  # The sizes overlap, so the ratios are corrected several times.
_RATIO_SHARE = 0.03  # The corrections are smoothed over about this share of the bands.
_SILENT_DEVIATION = 0.01  # This keeps the ratio at 1 in a band that never varies.
_LIMITER_SHARE = 0.1  # The limiter averages the power over about this share of the bands.


class Blur(BaseModel):
    """How much detail a voice's mels lack, compared with its recordings."""

    model_config = ConfigDict(frozen=True)

    mean: list[float]
    """The mean of each predicted band."""
    ratios: list[list[list[float]]]
    """The gain for each size of detail.

    The indices are [size in time][size across the bands][band].
    """
    power: float | None = None
    """A voice of format version 2 raises its ratios to this exponent, and has no limiter."""


class Contrast(nn.Module):
    """The postfilter. With a `strength` of 0 it changes nothing."""

    mean: Tensor
    in_time: Tensor
    mixing: Tensor
    nearby: Tensor

    def __init__(self, blur: Blur, strength: float) -> None:
        super().__init__()
        gains = torch.tensor(blur.ratios) ** ((blur.power or 1) * strength)
        self.limits, bands = blur.power is None, len(blur.mean)
        mixing = torch.einsum("sob,tso->tbo", _across_bands(bands), gains).flatten(0, 1)
        self.register_buffer("mean", torch.tensor(blur.mean), persistent=False)
        self.register_buffer("in_time", _in_time(), persistent=False)
        self.register_buffer("mixing", mixing, persistent=False)
        self.register_buffer("nearby", _smoothing(bands, _LIMITER_SHARE * bands).T, False)

    def forward(self, mel: Tensor) -> Tensor:
        """Filter a log mel, [frames, n_mels]. The result has the same shape."""
        sharp = (self.in_time @ _windows(mel - self.mean)).flatten(1) @ self.mixing + self.mean
        if not self.limits:
            return sharp
        return sharp - (self._level(sharp) - self._level(mel)).clamp(min=0)

    def _level(self, mel: Tensor) -> Tensor:
        """The log of the RMS magnitude around each band."""
        return ((2 * mel.clamp(-20, 20)).exp() @ self.nearby).log() / 2


def fit_blur(recorded: Tensor, predicted: Tensor, through: Callable[[Tensor], Tensor]) -> Blur:
    """Find the ratios that give the `predicted` log mel as much detail as the `recorded` one.

    Both are [frames, n_mels], and they need not have the same words. `through` gives the mel of the
    sound that a vocoder makes from a mel. A vocoder adds detail of its own, such as noise, and the
    postfilter must supply only the rest.
    """
    wanted, bands = _deviations(recorded), recorded.shape[1]
    ratios, nearby = torch.ones_like(wanted), _smoothing(bands, _RATIO_SHARE * bands).T
    blur = Blur(mean=predicted.mean(0).tolist(), ratios=ratios.tolist())
    for _ in range(_ROUNDS):
        lacking = wanted / _deviations(through(Contrast(blur, 1)(predicted)))
        ratios = (ratios * (lacking.log() @ nearby).exp()).clamp(1, _MOST_RATIO)
        blur = Blur(mean=blur.mean, ratios=ratios.tolist())
    return blur


def _deviations(mel: Tensor) -> Tensor:
    """The strength of each size of detail, with the same indices as `Blur.ratios`."""
    parts = torch.einsum("sob,ftb->ftso", _across_bands(mel.shape[1]), _in_time() @ _windows(mel))
    return parts.std(0, correction=0) + _SILENT_DEVIATION


def _smoothing(length: int, width: float) -> Tensor:
    """A Gaussian filter as a matrix, [outputs, inputs]. `width` is its standard deviation."""
    distances = (torch.arange(length)[:, None] - torch.arange(length)).square()
    return (-distances / (2 * width**2)).clamp(min=-30).softmax(1)


def _windows(mel: Tensor) -> Tensor:
    """[frames, n_mels] to [frames, taps, n_mels], with the edge frames repeated."""
    frames = torch.arange(mel.shape[0], device=mel.device)
    offsets = torch.arange(-REACH, REACH + 1, device=mel.device)
    return mel[(frames[:, None] + offsets).clamp(0, mel.shape[0] - 1)]


def _in_time() -> Tensor:
    """The filters that split a signal into detail of several sizes in time, [sizes, taps]."""
    return _sizes(2 * REACH + 1, _FRAMES)[:, REACH]


def _across_bands(bands: int) -> Tensor:
    return _sizes(bands, [share * bands for share in _SHARES_OF_THE_BANDS])


def _sizes(length: int, widths: Iterable[float]) -> Tensor:
    """Band-pass filters, [sizes, outputs, inputs], finest first. They add up to the identity."""
    smoothings = [_smoothing(length, width) for width in widths]
    kept = torch.stack([torch.eye(length), *smoothings, torch.zeros(length, length)])
    return kept[:-1] - kept[1:]
