"""From a recording to the samples that its features describe: trimmed, level and free of DC."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kokoro.audio.io import Samples, read_audio, resample
from kokoro.core.errors import AudioError
from kokoro.core.settings.audio import AudioSettings, FeatureSettings

_SUSTAINED_SECONDS = 0.05  # anything shorter, far from the speech, is a click
_SPEECH_RANGE_DB = 30  # quieter frames are pauses, and don't count toward the level
_MAX_PEAK = 0.99


def load_prepared(
    path: Path, audio: AudioSettings, features: FeatureSettings
) -> tuple[Samples, float]:
    """Return a whole number of frames' samples, and the seconds trimmed from the start."""
    samples = _read_checked(path, audio)
    hop = audio.hop_length
    frames = samples[: len(samples) // hop * hop].reshape(-1, hop)
    power = frames.var(axis=1, dtype=np.float64)
    width = int(_SUSTAINED_SECONDS * audio.frame_rate) | 1
    sustained = _running_median(power, width)
    loudest = sustained.max() or power.max()
    if not loudest:
        raise AudioError(f"{path} holds only silence.", "Record it again, or remove it.")

    start, stop = 0, len(frames)
    if features.trim_db is not None:
        start, stop = _speech_span(
            power, sustained, loudest * _power_ratio(-features.trim_db), audio, features
        )
    kept = frames[start:stop].ravel()
    kept = kept - kept.mean()

    if features.level_db is not None:
        speech = power[start:stop]
        speech = speech[speech >= loudest * _power_ratio(-_SPEECH_RANGE_DB)]
        # Variances of whole frames miss a little of a low voice; the same share in every clip.
        gain = np.sqrt(_power_ratio(features.level_db) / speech.mean())
        kept *= np.float32(min(gain, _MAX_PEAK / np.abs(kept).max()))
    return kept, start / audio.frame_rate


def _read_checked(path: Path, audio: AudioSettings) -> Samples:
    samples, rate = read_audio(path)
    if len(samples) / rate < audio.win_length / audio.sample_rate:
        raise AudioError(
            f"{path} lasts {len(samples) / rate:.3f} s, less than one analysis window.",
            "Replace it with the whole recording, or remove it.",
        )
    if not np.isfinite(samples).all():
        raise AudioError(f"{path} holds NaN or infinite samples.", "Export it again.")
    # The resampler would turn a DC offset into a click at each end.
    centred = samples - np.float32(samples.mean(dtype=np.float64))
    return resample(centred, rate, audio.sample_rate)


def _speech_span(
    power: NDArray[np.float64],
    sustained: NDArray[np.float64],
    threshold: float,
    audio: AudioSettings,
    features: FeatureSettings,
) -> tuple[int, int]:
    """The frames from the first sustained sound to the last, with the margin on both sides."""
    sounding = np.flatnonzero((sustained if sustained.any() else power) >= threshold)
    margin = round(features.trim_margin * audio.frame_rate)
    return max(int(sounding[0]) - margin, 0), min(int(sounding[-1]) + 1 + margin, len(power))


def _running_median(values: NDArray[np.float64], width: int) -> NDArray[np.float64]:
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, width // 2), width)
    return np.sort(windows, axis=1)[:, width // 2]


def _power_ratio(decibels: float) -> float:
    return float(10 ** (decibels / 10))
