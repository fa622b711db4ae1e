"""Going between mel bands and FFT bins."""

import numpy as np
import torch
from torch import Tensor, nn

from kokoro.audio.torch_stft import mel_filters
from kokoro.core.settings.audio import AudioSettings


class MelBands(nn.Module):
    filters: Tensor
    hertz: Tensor
    covered: Tensor
    interpolation: Tensor

    def __init__(self, audio: AudioSettings) -> None:
        super().__init__()
        filters = mel_filters(audio)
        hertz = torch.fft.rfftfreq(audio.n_fft, 1 / audio.sample_rate)
        centres = hertz @ filters / filters.sum(0)
        ramps = np.stack([np.interp(hertz, centres, band) for band in np.eye(audio.n_mels)])
        self.register_buffer("filters", filters)
        self.register_buffer("hertz", hertz)
        self.register_buffer("covered", (filters.sum(1) > 0).float())
        self.register_buffer("interpolation", torch.from_numpy(ramps).float())

    def log_mel(self, spectrum: Tensor) -> Tensor:
        """Complex [frames, bins] to [frames, n_mels]."""
        return (spectrum.abs() @ self.filters).clamp(min=1e-5).log()

    def spread(self, bands: Tensor) -> Tensor:
        """Interpolate [frames, n_mels] to [frames, bins]."""
        return bands @ self.interpolation

    def log_magnitude(self, log_mel: Tensor) -> Tensor:
        """The smooth spectrum, [frames, bins], that has about this mel."""
        return self.spread(log_mel - self.filters.sum(0).log())
