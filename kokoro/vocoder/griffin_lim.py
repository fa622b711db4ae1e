"""Griffin-Lim: a waveform from the mel alone."""

import math

import torch
from torch import Tensor, nn

from kokoro.audio.torch_stft import Stft
from kokoro.core.settings.audio import AudioSettings
from kokoro.vocoder.bands import MelBands

_MOMENTUM = 0.5
_MAGNITUDE_PASSES = 8


class GriffinLimVocoder(nn.Module):
    """Written out because the libraries' versions assume centred frames, and ours are not."""

    def __init__(self, audio: AudioSettings, iterations: int) -> None:
        super().__init__()
        self.iterations = iterations
        self.stft, self.bands = Stft(audio), MelBands(audio)

    def forward(self, mel: Tensor, pitch: Tensor, generator: torch.Generator) -> Tensor:
        """Log mel [frames, n_mels] to [frames * hop]. The pitch is not used."""
        magnitude = self.bands.log_magnitude(mel).exp() * self.bands.covered
        for _ in range(_MAGNITUDE_PASSES):
            magnitude = magnitude * self.bands.spread(mel - self.bands.log_mel(magnitude)).exp()
        phase = 2 * math.pi * torch.rand(magnitude.shape, generator=generator).to(mel.device)
        spectrum = torch.polar(magnitude, phase)
        previous = torch.zeros_like(spectrum)
        for _ in range(self.iterations):
            consistent = self.stft(self.stft.inverse(spectrum))
            spectrum = magnitude * torch.sgn(consistent - _MOMENTUM * previous)
            previous = consistent
        return self.stft.inverse(spectrum)
