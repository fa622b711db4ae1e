"""Resemblyzer's speaker encoder, which turns speech into a vector that identifies the voice."""

import io
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import maximum_filter1d
from torch import Tensor, nn
from torch.nn import functional as F

from kokoro.audio.filterbank import mel_filters
from kokoro.audio.io import Samples, read_audio
from kokoro.recognition.speaker_weights import checked_weights
from kokoro.settings.audio import AudioSettings

RATE = 16000
_FFT, _HOP, _BANDS, _WIDTH = 400, 160, 40, 256
_MEL = AudioSettings(
    sample_rate=RATE, fmax=RATE / 2, n_fft=_FFT, win_length=_FFT, hop_length=_HOP, n_mels=_BANDS
)
_WINDOW = 160  # frames; the network was trained on windows of this length
_LEVEL = 10 ** (-26 / 20)  # the RMS of the speech; the network is sensitive to the level
_SPEECH_DB = 30  # frames that are more than this far below the loud frames are pauses
_LONGEST_PAUSE = 19  # frames


class SpeakerEncoder:
    identity = "resemblyzer-1"

    def __call__(self, files: Sequence[Path]) -> Iterator[tuple[Path, list[float]]]:
        for file in files:
            yield file, self.embed(read_audio(file, RATE)[0]).tolist()

    @torch.no_grad()
    def embed(self, samples: Samples) -> NDArray[np.float32]:
        """Return a unit vector for 16 kHz samples. It doesn't depend on their level or pauses."""
        _, (states, _) = self._network["lstm"](_windows(self._mel(without_pauses(samples))))
        vectors = F.normalize(self._network["linear"](states[-1]).relu())
        return F.normalize(vectors.mean(0), dim=0).numpy()

    def _mel(self, speech: Samples) -> Tensor:
        """The mel power, [frames, bands], at the level that the network was trained on."""
        gain = np.float32(_LEVEL / max(math.sqrt(np.mean(speech**2)), 1e-9))
        spectrum = torch.stft(
            torch.from_numpy(speech * gain),
            _FFT,
            _HOP,
            window=torch.hann_window(_FFT),
            pad_mode="constant",
            return_complex=True,
        )
        return (self._filters @ spectrum.abs().square()).T

    @cached_property
    def _filters(self) -> Tensor:
        return torch.from_numpy(mel_filters(_MEL))

    @cached_property
    def _network(self) -> nn.ModuleDict:
        with torch.device("meta"):
            lstm = nn.LSTM(_BANDS, _WIDTH, num_layers=3, batch_first=True)
            network = nn.ModuleDict({"lstm": lstm, "linear": nn.Linear(_WIDTH, _WIDTH)})
        # Torch 2.16 reads this file's old format only with weights_only=False. That can run code,
        # so it is safe only because the bytes have been checked against a fixed hash.
        file = io.BytesIO(checked_weights())
        stored = torch.load(file, map_location="cpu", weights_only=False)["model_state"]
        network.load_state_dict({name: stored[name] for name in network.state_dict()}, assign=True)
        return network.eval()


def similarity(vector: ArrayLike, others: ArrayLike) -> float:
    """The cosine between one of the encoder's vectors and the mean of some others."""
    centre = np.asarray(others).mean(axis=0)
    return float(centre @ np.asarray(vector) / np.linalg.norm(centre))


def without_pauses(samples: Samples) -> Samples:
    """Shorten every pause to a fifth of a second, as in the network's training data."""
    frames = np.pad(samples, (0, _HOP - len(samples) % _HOP)).reshape(-1, _HOP)
    power = frames.var(axis=1)
    speaking = power >= np.percentile(power, 95) * 10 ** (-_SPEECH_DB / 10)
    return frames[maximum_filter1d(speaking, _LONGEST_PAUSE)].ravel()


def _windows(mel: Tensor) -> Tensor:
    """Cut the mel into windows that cover the clip evenly, with shape [windows, frames, bands].

    A short clip gives one short window.
    """
    count = math.ceil(len(mel) / _WINDOW)
    starts = np.linspace(0, max(len(mel) - _WINDOW, 0), count).astype(int)
    return torch.stack([mel[start : start + _WINDOW] for start in starts])
