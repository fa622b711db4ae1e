"""The vocoder's losses: spectrogram distances, a modulation distance and adversarial losses."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from kokoro.models.vocoder.bands import interpolation_matrix, mel_spaced
from kokoro.models.vocoder.blend import BlendVocoder
from kokoro.settings.audio import AudioSettings
from kokoro.training.objective import Objective
from kokoro.training.vocoder.critic import Critic

# For each spectrogram: its window, its hop, its number of bands, and how many of the lowest bands
# its critic sees. The shortest window resolves single pitch pulses. The longest window resolves the
# sound between the harmonics.
Resolution = tuple[int, int, int, int]
RESOLUTIONS = ((64, 32, 16, 16), (512, 256, 80, 80), (1024, 384, 160, 100))
# This many frames of the shortest window last 35 ms, which is a few pitch periods.
_MODULATION_FRAMES = 24
# Magnitudes are raised to this power. A logarithm would give silence as much weight as speech.
_COMPRESSION = 0.2
# The losses skip this many frames at a segment's start and end, where the echo and the context are
# missing.
_LEAD_FRAMES, _TAIL_FRAMES = 6, 3


class Segments(NamedTuple):
    """A batch of equally long segments of recordings."""

    mel: Tensor  # [batch, frames, n_mels]
    pitch: Tensor  # [batch, frames] in Hz
    samples: Tensor  # [batch, frames * hop]


class _Spectrogram(nn.Module):
    window: Tensor
    pooling: Tensor

    def __init__(self, window: int, hop: int, bands: int, rate: int) -> None:
        super().__init__()
        self.hop, hertz = hop, torch.fft.rfftfreq(window, 1 / rate)
        pooling = interpolation_matrix(
            torch.maximum(mel_spaced(bands, rate / 2), hertz[:bands]), hertz
        ).T
        pooling = pooling / pooling.sum(0) / (3 / 8 * window)
        self.register_buffer("window", torch.hann_window(window), False)
        self.register_buffer("pooling", pooling.repeat_interleave(2, 0), False)

    def forward(self, samples: Tensor) -> Tensor:
        """Turn [batch, samples] into log magnitudes, [batch, frames, bands].

        An offset brings the values near zero.
        """
        spectrum = torch.fft.rfft(samples.unfold(1, len(self.window), self.hop) * self.window)
        squares = torch.view_as_real(spectrum).flatten(-2).square()
        return (squares @ self.pooling + 1e-8).log() / 2 + 5


class VocoderObjective(Objective):
    """Compares the vocoder's output with the recording at several resolutions.

    The features don't say where each pitch pulse falls. A plain distance at the finest resolution
    would therefore teach the vocoder to smear its pulses. So the finest resolution is compared
    through its modulation spectrum. That spectrum shows how strong the pulses are but not where
    they are.
    """

    def __init__(
        self, audio: AudioSettings, resolutions: Sequence[Resolution] = RESOLUTIONS
    ) -> None:
        super().__init__()
        self.resolutions = resolutions
        self.spectrograms = nn.ModuleList(
            _Spectrogram(window, hop, bands, audio.sample_rate)
            for window, hop, bands, _ in resolutions
        )
        self.critics = nn.ModuleList(Critic(seen) for *_, seen in resolutions)
        self.weights = {"mel_loss": 1, "adversarial_loss": 0.25, "critic_loss": 1}
        self.kept = slice(_LEAD_FRAMES * audio.hop_length, -_TAIL_FRAMES * audio.hop_length)

    def begin_epoch(self, epoch: int) -> bool:
        # Always forget the best epoch, so that the last one is kept. In adversarial training, the
        # spectral distance doesn't show which epoch is best.
        return True

    def predict(self, model: BlendVocoder, batch: Segments) -> Tensor:
        count = len(batch.mel)
        seeds = torch.randint(1 << 30, (count,)) if self.training else torch.arange(count)
        seeds = seeds.to(batch.mel.device, non_blocking=batch.mel.is_cuda)
        return model(batch.mel[..., : model.audio.n_mels], batch.pitch, seeds)

    def sums(self, model: nn.Module, batch: Segments, outputs: Tensor) -> Tensor:
        recorded = [spectrogram(batch.samples[:, self.kept]) for spectrogram in self.spectrograms]
        made = [spectrogram(outputs[:, self.kept]) for spectrogram in self.spectrograms]
        distance = 0.5 * _modulation_distance(recorded[0], made[0])
        for real, fake in zip(recorded[1:], made[1:], strict=True):
            distance = distance + 0.3 * _spectral_distance(real, fake)
        judged = []
        for number, critic in enumerate(self.critics):
            assert isinstance(critic, Critic)
            seen = self.resolutions[number][-1]
            judged.append(critic.losses(recorded[number][..., :seen], made[number][..., :seen]))
        losses = torch.cat([distance[:, None], torch.stack(judged).mean(0)], dim=1)
        return losses * batch.mel.shape[1]


def _spectral_distance(real: Tensor, fake: Tensor) -> Tensor:
    """The distance between two spectrograms, each [batch, frames, bands]. Returns [batch]."""
    return ((_compressed(real) - _compressed(fake)).square().mean(-1) + 1e-4).sqrt().mean(-1)


def _modulation_distance(real: Tensor, fake: Tensor) -> Tensor:
    """The distance between the modulation spectra of two spectrograms.

    Each spectrogram is [batch, frames, bands]. Returns [batch].
    """
    return (_modulation_spectrum(real) - _modulation_spectrum(fake)).abs().sum(-1).mean((1, 2))


def _modulation_spectrum(spectrogram: Tensor) -> Tensor:
    """The spectrum of each band's level over time: [batch, bands, windows, frequencies]."""
    size, hop = _MODULATION_FRAMES, _MODULATION_FRAMES // 2
    levels = _compressed(spectrogram).transpose(1, 2).unfold(2, size, hop)
    spectrum = torch.fft.rfft(levels * torch.hann_window(size, device=levels.device))
    return (torch.view_as_real(spectrum).square().sum(-1) + 1e-4).sqrt() / hop


def _compressed(log_magnitudes: Tensor) -> Tensor:
    return (_COMPRESSION * log_magnitudes).exp() / _COMPRESSION
