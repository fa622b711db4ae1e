"""Measures on mel spectrograms and pitch: distortion, pitch error and the high band."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.fft import dct, rfft, rfftfreq
from scipy.spatial.distance import cdist

from kokoro.settings.audio import AudioSettings

Array = NDArray[np.floating]

_DB_PER_NEPER = 20 / np.log(10)
_COEFFICIENTS = 24
# Levels are clipped at this far below the peak, because lower levels are inaudible and digital
# silence has no finite level.
_RANGE_DB = 80
_SPEECH_DB = 40  # frames that are more than this far below the loudest frame are pauses
# This is safely above 8 kHz, where the spectrum of a 16 kHz recording ends.
_HIGH_BAND_HERTZ = 8500
_NO_BAND_DB = 60  # a high band this far below the rest is only rounding noise


@dataclass(frozen=True)
class Track:
    """The log mel [frames, bands] and the pitch [frames] of one take.

    Pitch is in Hz, or 0 if unvoiced.
    """

    mel: Array
    pitch: Array


@dataclass(frozen=True)
class Distance:
    mcd: float
    """Mel-cepstral distortion, in dB."""
    f0_rmse_cents: float | None
    """The pitch error over the frames that are voiced in both tracks, or None if there are none."""
    voicing_error: float
    """The share of frames that are voiced in only one of the two tracks."""


def distance(reference: Track, other: Track) -> Distance:
    """Compare two tracks on the reference's speech frames. Loudness and tempo are ignored."""
    cost = cdist(_cepstra(reference.mel), _cepstra(other.mel))
    rows, columns = warping_path(cost)
    level = _DB_PER_NEPER * reference.mel.max(axis=1)
    speaking = level[rows] > level.max() - _SPEECH_DB
    rows, columns = rows[speaking], columns[speaking]

    expected, found = reference.pitch[rows], other.pitch[columns]
    voiced = (expected > 0) & (found > 0)
    cents = 1200 * np.log2(found[voiced] / expected[voiced])
    return Distance(
        mcd=float(cost[rows, columns].mean()),
        f0_rmse_cents=float(np.sqrt(np.mean(cents**2))) if voiced.any() else None,
        voicing_error=float(np.mean((expected > 0) != (found > 0))),
    )


def high_band_error(recording: Array, vocoded: Array, audio: AudioSettings) -> float | None:
    """The mean level difference in dB above 8.5 kHz, a band that the 16 kHz scorers can't see.

    The two clips must be aligned in time. The result is None if the recording has no such band.
    """
    hertz = rfftfreq(audio.n_fft, 1 / audio.sample_rate)
    above = hertz > _HIGH_BAND_HERTZ
    length = min(len(recording), len(vocoded))
    if not above.any() or length < audio.n_fft:
        return None

    def levels(samples: Array) -> tuple[Array, Array]:
        """Each frame's power above and below 8.5 kHz, as shares of the mean power below it."""
        frames = sliding_window_view(samples[:length], audio.n_fft)[:: audio.hop_length]
        power = np.abs(rfft(frames * np.hanning(audio.n_fft))) ** 2
        high, low = power[:, above].sum(1), power[:, ~above].sum(1)
        return high / (low.mean() or 1), low / (low.mean() or 1)

    (expected, speech), (found, _) = levels(recording), levels(vocoded)
    if expected.mean() < 10 ** (-_NO_BAND_DB / 10):
        return None
    speaking, floor = speech > speech.max() * 10 ** (-_SPEECH_DB / 10), 10 ** (-_RANGE_DB / 10)
    return float(np.abs(10 * np.log10((found + floor) / (expected + floor)))[speaking].mean())


def warping_path(cost: Array) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and columns of the cheapest path between opposite corners of `cost`.

    This is dynamic time warping. librosa's version takes longer to compile than this takes to run.
    """
    total = np.full((cost.shape[0] + 1, cost.shape[1] + 1), np.inf)
    total[0, 0] = 0
    for row, costs in enumerate(cost, start=1):
        entering = np.minimum(total[row - 1, 1:], total[row - 1, :-1]) + costs
        # The cost of steps along a row is a difference of cumulative sums, so a row needs no inner
        # loop.
        running = np.cumsum(costs)
        total[row, 1:] = running + np.minimum.accumulate(entering - running)

    path = [(cost.shape[0], cost.shape[1])]
    while path[-1] != (1, 1):
        row, column = path[-1]
        steps = ((row - 1, column - 1), (row - 1, column), (row, column - 1))
        path.append(min(steps, key=total.__getitem__))
    rows, columns = np.array(path[::-1]).T - 1
    return rows, columns


def _cepstra(mel: Array) -> Array:
    """Coefficients whose Euclidean distance is the RMS difference of two envelopes in dB."""
    decibels = _DB_PER_NEPER * mel.astype(np.float64)
    decibels = np.maximum(decibels, decibels.max() - _RANGE_DB)
    return dct(decibels, norm="ortho")[:, 1 : _COEFFICIENTS + 1] / np.sqrt(mel.shape[1])
