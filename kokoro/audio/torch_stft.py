"""The project's STFT and mel filters in torch, for the model and the vocoders."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torchaudio.functional import melscale_fbanks

from kokoro.core.settings.audio import AudioSettings


def mel_filters(audio: AudioSettings) -> Tensor:
    """Slaney filters, [bins, n_mels]."""
    bins = audio.n_fft // 2 + 1
    return melscale_fbanks(
        bins, audio.fmin, audio.fmax, audio.n_mels, audio.sample_rate, "slaney", "slaney"
    )


class Stft(nn.Module):
    """Frames as the features have them: frame i is centred on sample (i + 0.5) * hop.

    The edges are padded with zeros, not reflected, so that a signal of one frame works too.
    """

    window: Tensor

    def __init__(self, audio: AudioSettings) -> None:
        super().__init__()
        self.n_fft, self.hop = audio.n_fft, audio.hop_length
        self.lead = (self.n_fft - self.hop) // 2
        spare = self.n_fft - audio.win_length
        window = F.pad(torch.hann_window(audio.win_length), (spare // 2, spare - spare // 2))
        self.register_buffer("window", window, persistent=False)

    def forward(self, samples: Tensor) -> Tensor:
        """[frames * hop] to complex [frames, bins]."""
        padded = F.pad(samples, (self.lead, self.n_fft - self.hop - self.lead))
        return torch.fft.rfft(padded.unfold(0, self.n_fft, self.hop) * self.window)

    def inverse(self, spectrum: Tensor) -> Tensor:
        """Complex [frames, bins] to [frames * hop]."""
        frames = torch.fft.irfft(spectrum, self.n_fft) * self.window
        weight = self._overlap_add(self.window.square().expand_as(frames))
        return self._overlap_add(frames) / weight.clamp(min=1e-4)

    def _overlap_add(self, frames: Tensor) -> Tensor:
        count, hops = len(frames), -(-self.n_fft // self.hop)
        pieces = F.pad(frames, (0, hops * self.hop - self.n_fft)).reshape(count, hops, self.hop)
        total = frames.new_zeros(count + hops - 1, self.hop)
        for index in range(hops):
            total[index : index + count] += pieces[:, index]
        return total.flatten()[self.lead : self.lead + count * self.hop]
