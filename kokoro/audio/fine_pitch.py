"""Correcting a rough pitch with the instantaneous frequencies of its harmonics.

A pitch search needs a window that is long enough for the lowest voice, so it smooths the quick
movements of every other voice. The vocoder's harmonics then lie beside the mel's. Once the rough
pitch is known, a window of a few periods is enough.
"""

import numpy as np
from numpy.typing import NDArray

from kokoro.audio.io import Samples

_PERIODS = 3  # This is the shortest Hann window that separates the harmonics.
_SHORTEST_SECONDS = 0.0136  # A window is always a little longer than a usual frame.
_HARMONICS = 6
_MOST_CHANGE = 0.07  # A larger correction means that the harmonics were not found.
_ROUNDS = 2
_BLOCK = 256  # frames measured at a time


def refine_pitch(
    samples: Samples, rate: int, centres: NDArray[np.intp], pitch: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Correct the `pitch` that was found around the sample offsets `centres`. Zeros stay zero."""
    refined = pitch.copy()
    # Frames of similar pitch share a block, because their windows have similar lengths.
    voiced = np.argsort(pitch, kind="stable")[np.count_nonzero(pitch == 0) :]
    for start in range(0, len(voiced), _BLOCK):
        block = voiced[start : start + _BLOCK]
        lowest, highest = pitch[block] * (1 - _MOST_CHANGE), pitch[block] * (1 + _MOST_CHANGE)
        reach = int(_half_window(lowest).max() * rate)
        offsets = np.arange(-reach, reach + 1)
        frames = samples.take(centres[block, None] + offsets, mode="clip")
        seconds = (offsets / rate).astype(np.float32)
        for _ in range(_ROUNDS):
            error = _error(frames, seconds, refined[block], rate)
            refined[block] = (refined[block] - error).clip(lowest, highest)
    return refined


def _half_window(pitch: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(np.maximum(_PERIODS / pitch, _SHORTEST_SECONDS) / 2)


def _error(
    frames: NDArray[np.float32], seconds: NDArray[np.float32], pitch: NDArray[np.float32], rate: int
) -> NDArray[np.float32]:
    """By how many Hz each frame's `pitch` is too high. Strong harmonics count the most.

    A harmonic's frequency follows from two Fourier coefficients: one with the window, and one with
    the window's derivative (Auger and Flandrin, 1995).
    """
    half = _half_window(pitch)[:, None]
    angle = np.pi * (seconds / half).clip(-1, 1)
    windows = np.stack([1 + np.cos(angle), -np.sin(angle) / (2 * half)])
    windowed = np.asarray(frames * windows, np.complex64)
    phase = 2 * np.pi * pitch[:, None] * seconds
    turn = np.cos(phase) - 1j * np.sin(phase)
    errors, weights = np.zeros_like(pitch), np.full_like(pitch, 1e-9)
    for number in range(1, _HARMONICS + 1):
        windowed *= turn
        plain, derived = windowed.sum(axis=2) * (number * pitch < rate / 2)
        errors += (derived * plain.conj()).imag / (np.abs(plain) + 1e-9)
        weights += number * np.abs(plain)
    return errors / weights
