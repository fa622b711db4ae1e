"""A steady output level that never clips."""

import numpy as np
from numpy.typing import NDArray

_SPEECH_RMS = 0.08  # -22 dB: leaves room for the peaks of a low voice
_MOST_GAIN = 10.0
_KNEE, _CEILING = 0.7, 0.98
_BLOCK = 512


def steady(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Bring a sentence to one loudness, measured where it is not pausing."""
    padded = np.pad(samples, (0, -len(samples) % _BLOCK))
    power = np.square(padded).reshape(-1, _BLOCK).mean(axis=1)
    rms = float(np.sqrt(power[power >= 0.1 * power.mean()].mean()))
    return limit(samples * (_SPEECH_RMS / max(rms, _SPEECH_RMS / _MOST_GAIN)))


def limit(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Round off the rare peaks above the knee, and leave all else as it is."""
    room = _CEILING - _KNEE
    excess = np.maximum(np.abs(samples) - _KNEE, 0)
    limited = np.clip(samples, -_KNEE, _KNEE) + np.sign(samples) * room * np.tanh(excess / room)
    return limited.astype(np.float32)
