"""Undoing a mel's blur, and then holding the sound to the mel's envelope."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kokoro.audio.torch_stft import Stft
from kokoro.core.settings.audio import AudioSettings
from kokoro.vocoder.bands import MelBands

_MAX_CORRECTION = 2.5  # in natural log units, for one pass
_ENVELOPE_SHARE = 0.31  # of the cosines across the bands: 25 of 80
_RESOLVED_HERTZ = 750.0  # below this the bands hold single harmonics, and are exact as they are
_ACROSS_TIME, _ACROSS_BANDS = 3.0, 1.5


def _is_blurred(audio: AudioSettings) -> Tensor:
    """From 0 to 1, for each band."""
    return torch.sigmoid((torch.tensor(audio.band_edges[1:-1]) - _RESOLVED_HERTZ) / 75)


class Sharpener(nn.Module):
    """An unsharp mask. The long window smears onsets, and averaging flattens formants."""

    across_bands: Tensor

    def __init__(self, audio: AudioSettings, strength: float) -> None:
        super().__init__()
        self.across_time = strength * _ACROSS_TIME
        same = torch.eye(audio.n_mels)
        detail = same - F.avg_pool1d(same, 5, 1, 2, count_include_pad=False)
        across_bands = same + strength * _ACROSS_BANDS * detail * _is_blurred(audio)
        self.register_buffer("across_bands", across_bands, persistent=False)

    def forward(self, mel: Tensor) -> Tensor:
        padded = torch.cat([mel[:, :1], mel, mel[:, -1:]], dim=1)
        smooth = (padded[:, :-2] + mel + padded[:, 2:]) / 3
        return mel @ self.across_bands + self.across_time * (mel - smooth)


class Refiner(nn.Module):
    """Each pass rescales the STFT toward the mel. Sound outside the mel's bands is left alone.

    In the upper bands only the envelope is corrected. Forcing the detail too would iron out the
    peaks and the grain that real speech has and a predicted mel lacks.
    """

    to_gain: Tensor

    def __init__(self, audio: AudioSettings, passes: int) -> None:
        super().__init__()
        self.passes, self.stft, self.bands = passes, Stft.of(audio), MelBands(audio)
        count = audio.n_mels
        orders = torch.arange(math.ceil(_ENVELOPE_SHARE * count))
        cosines = F.normalize(
            torch.outer(torch.arange(count) + 0.5, orders * math.pi / count).cos(), dim=0
        )
        detail = torch.eye(count) - cosines @ cosines.T
        corrected = torch.eye(count) - (detail * _is_blurred(audio)) @ detail
        self.register_buffer("to_gain", self.bands.spread(corrected) * self.bands.covered, False)

    def forward(self, samples: Tensor, mel: Tensor) -> Tensor:
        for _ in range(self.passes):
            spectrum = self.stft(samples)
            error = (mel - self.bands.log_mel(spectrum)).clamp(-_MAX_CORRECTION, _MAX_CORRECTION)
            samples = self.stft.inverse(spectrum * (error @ self.to_gain).exp()[..., None, :])
        return samples
