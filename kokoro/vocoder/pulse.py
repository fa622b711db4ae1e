"""A source-filter vocoder with no weights."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kokoro.audio.torch_stft import Stft
from kokoro.core.settings.audio import AudioSettings
from kokoro.vocoder.bands import MelBands

_PHASE_STEPS = 1 << 32
_ENVELOPE_SECONDS = 0.003  # cepstrum kept for the envelope: less than any likely pitch period
_BREATH_HERTZ = 4500.0  # voiced sound turns to noise around here
_MAX_CORRECTION = 2.5  # in natural log units, for one pass


class PulseVocoder(nn.Module):
    """Pulses at the given pitch, mixed with noise and shaped to the mel."""

    def __init__(self, audio: AudioSettings, refinements: int) -> None:
        super().__init__()
        self.audio, self.refinements = audio, refinements
        self.stft, self.bands = Stft(audio), MelBands(audio)

    def forward(self, mel: Tensor, pitch: Tensor, generator: torch.Generator) -> Tensor:
        """Log mel [frames, n_mels] and pitch [frames] in Hz, 0 if unvoiced, to [frames * hop]."""
        spectrum = self._excitation(pitch, generator) * self._envelope(mel)
        samples = self.stft.inverse(spectrum * self.bands.covered)
        for _ in range(self.refinements):
            spectrum = self.stft(samples)
            error = (mel - self.bands.log_mel(spectrum)).clamp(-_MAX_CORRECTION, _MAX_CORRECTION)
            gain = self.bands.spread(error).exp() * self.bands.covered
            samples = self.stft.inverse(spectrum * gain)
        return samples

    def _excitation(self, pitch: Tensor, generator: torch.Generator) -> Tensor:
        """A spectrum whose magnitude is about 1 on average."""
        pulses = pulse_train(pitch, self.audio)
        noise = torch.randn(len(pulses), generator=generator).to(pulses.device)
        breath = 0.003 + 0.6 * torch.sigmoid((self.bands.hertz - _BREATH_HERTZ) / 600)
        noise_share = torch.where(pitch[:, None] > 0, breath, 1.0)
        mixed = self.stft(pulses) * (1 - noise_share).sqrt() + self.stft(noise) * noise_share.sqrt()
        return mixed / self.stft.window.norm()

    def _envelope(self, mel: Tensor) -> Tensor:
        """A minimum-phase filter: like a vocal tract, it rings after each pulse, not before."""
        cepstrum = torch.fft.irfft(self.bands.log_magnitude(mel) + 0j, self.audio.n_fft)
        kept = min(round(_ENVELOPE_SECONDS * self.audio.sample_rate), self.audio.n_fft // 2)
        causal = torch.cat([cepstrum[:, :1], 2 * cepstrum[:, 1:kept]], dim=1)
        log_filter = torch.fft.rfft(causal, self.audio.n_fft)
        return torch.polar(log_filter.real.exp(), log_filter.imag)


def pulse_train(pitch: Tensor, audio: AudioSettings) -> Tensor:
    """Band-limited pulses of unit power, [frames * hop], through unvoiced frames too."""
    hertz = F.interpolate(
        _bridge_gaps(pitch)[None, None], scale_factor=audio.hop_length, mode="linear"
    )[0, 0]
    cycles = hertz / audio.sample_rate
    # An integer accumulator stays exact on long signals without float64, which MPS lacks.
    steps = (cycles * _PHASE_STEPS).long().cumsum(0) % _PHASE_STEPS - _PHASE_STEPS // 2
    angle = steps.float() * (math.pi / _PHASE_STEPS)
    # The closed form of a sum of cosines, one for each harmonic below Nyquist.
    terms = 2 * (0.48 / cycles).floor() + 1
    kernel = torch.where(angle.abs() < 1e-6, terms, (terms * angle).sin() / angle.sin())
    return (kernel - 1) * cycles.sqrt()


def _bridge_gaps(pitch: Tensor) -> Tensor:
    """Give each unvoiced frame the pitch of the nearest voiced one."""
    voiced = (pitch > 0).nonzero()[:, 0]
    if len(voiced) == 0:
        return torch.full_like(pitch, 100.0)  # never heard: every frame is noise
    frames = torch.arange(len(pitch), device=pitch.device)
    nearest = torch.bucketize(frames, (voiced[:-1] + voiced[1:]) // 2)
    return pitch[voiced[nearest]]
