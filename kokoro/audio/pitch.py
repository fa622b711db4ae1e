"""Pitch and voicing for each mel frame.

The method is Boersma's (1993). The candidates are the peaks of each frame's autocorrelation,
divided by the autocorrelation of the window, so that a perfectly periodic sound scores 1 at any
period. A Viterbi search then picks a smooth path through the candidates, and `fine_pitch`
corrects its values.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from kokoro.audio.fine_pitch import refine_pitch
from kokoro.audio.io import Samples, resample
from kokoro.audio.mel import pad_for_frames
from kokoro.settings.audio import AudioSettings
from kokoro.settings.features import FeatureSettings

_RATE = 6000  # the low harmonics carry the pitch, and a low rate makes the search cheap
_LAGS_PER_SAMPLE = 2  # peaks are interpolated, because coarse heights cause octave errors
_PERIODS_PER_WINDOW = 2.5
_CANDIDATES = 5
_WEAKEST = 0.25
# This bonus favours the shortest period in a tie, because a signal also repeats at every multiple
# of its period.
_OCTAVE_BONUS = 0.02
_BLOCK = 256  # frames transformed at a time

# Scores and costs are in units of autocorrelation, for frames 10 ms apart.
_VOICING_THRESHOLD = 0.43
# frames below this share of the peak amplitude must be more periodic to count as voiced
_QUIET = 0.05
_SWITCH_COST = 0.2
_JUMP_COST = 0.8  # The cost of a jump of one octave between two frames.
_USUAL_OCTAVES = 0.7  # how far the pitch of a voice usually is from its median
# The cost of each octave by which a candidate lies outside the voice's usual range.
_STRAY_COST = 1.0

# For the pitch spread, this percentage of the lowest and highest values is clipped, because it
# contains the octave errors.
_OUTER_PERCENT = 5
_FEWEST_VOICED = 10  # frames


@dataclass(frozen=True)
class _Candidates:
    hertz: NDArray[np.float32]
    """The frequency of each candidate, with shape [frames, candidates]. The best is first."""
    strength: NDArray[np.float32]
    """The periodicity, [frames, candidates]: about 1 for a periodic sound, and -inf if unused."""
    amplitude: NDArray[np.float32]
    """[frames], the RMS around the frame's centre."""


def track_pitch(
    samples: Samples, audio: AudioSettings, features: FeatureSettings
) -> NDArray[np.float32]:
    """Return the pitch of each mel frame in Hz, with 0 for unvoiced frames."""
    if len(samples) < audio.hop_length:
        return np.zeros(0, dtype=np.float32)
    samples = samples.astype(np.float32, copy=False)
    if features.pitch_tracker == "pyin":
        return _pyin(samples, audio, features)
    low, frames = resample(samples, audio.sample_rate, _RATE), len(samples) // audio.hop_length
    centres = np.rint((np.arange(frames) + 0.5) * _RATE / audio.frame_rate).astype(np.intp)
    candidates = _find_candidates(low, centres, features)
    # State 0 is "unvoiced", and the others are the candidates.
    scores = np.column_stack([_unvoiced_scores(candidates), _voiced_scores(candidates)])
    costs = _transition_costs(candidates) * np.float32(audio.frame_rate / 100)
    states = _best_path(scores, costs)
    rough = np.pad(candidates.hertz, ((0, 0), (1, 0)))[np.arange(frames), states]
    return refine_pitch(low, _RATE, centres, rough)


def pitch_spread(pitch: NDArray[np.floating]) -> float | None:
    """The winsorised standard deviation of voiced pitch, in semitones; None if little is voiced.

    The extreme values are clipped. Without that, an octave error in 1% of the frames would give a
    constant pitch a spread of 1.2 semitones.
    """
    semitones = 12 * np.log2(pitch[pitch > 0], dtype=np.float64)
    if len(semitones) < _FEWEST_VOICED:
        return None
    low, high = np.percentile(semitones, [_OUTER_PERCENT, 100 - _OUTER_PERCENT])
    return float((semitones.clip(low, high) - low).std())


def _find_candidates(
    low: Samples, centres: NDArray[np.intp], features: FeatureSettings
) -> _Candidates:
    """Analyse one window around each of the `centres`. `low` has the sample rate `_RATE`."""
    count, half = len(centres), round(_PERIODS_PER_WINDOW * _RATE / features.pitch_min / 2)
    windows = sliding_window_view(np.pad(low, (half, half + 1)), 2 * half + 1)

    hertz = np.full((count, _CANDIDATES), features.pitch_min, dtype=np.float32)
    strength = np.full((count, _CANDIDATES), -np.inf, dtype=np.float32)
    amplitude = np.empty(count, dtype=np.float32)
    longest = int(_RATE * _LAGS_PER_SAMPLE / features.pitch_min) + 2
    for start in range(0, count, _BLOCK):
        block = slice(start, start + _BLOCK)
        frames = windows[centres[block]]
        frames -= frames.mean(axis=1, keepdims=True)
        amplitude[block] = frames[:, half - half // 3 : half + half // 3].std(axis=1)
        _pick_peaks(_autocorrelate(frames, longest), features, hertz[block], strength[block])
    return _Candidates(hertz, strength, amplitude)


def _autocorrelate(frames: NDArray[np.float32], longest: int) -> NDArray[np.float32]:
    """Return the autocorrelation, [frames, longest + 1]. Each lag is a fraction of a sample."""
    window = np.hanning(frames.shape[1] + 2)[1:-1].astype(np.float32)
    size = fft.next_fast_len(len(window) + longest // _LAGS_PER_SAMPLE + 1, real=True)

    def correlate(signal: NDArray[np.float32]) -> NDArray[np.float32]:
        spectrum = fft.rfft(signal, size)
        power = spectrum.real**2 + spectrum.imag**2
        lags = fft.irfft(power, size * _LAGS_PER_SAMPLE)[..., : longest + 1]
        return np.asarray(lags / (lags[..., :1] + np.finfo(np.float32).tiny))

    return correlate(frames * window) / correlate(window)


def _pick_peaks(
    correlation: NDArray[np.float32],
    features: FeatureSettings,
    hertz: NDArray[np.float32],
    strength: NDArray[np.float32],
) -> None:
    """Fill each row of `hertz` and `strength` with that frame's best peaks."""
    inner = correlation[:, 1:-1]
    frame, lag = np.nonzero(
        (inner > _WEAKEST) & (inner > correlation[:, :-2]) & (inner >= correlation[:, 2:])
    )
    left, top, right = (correlation[frame, lag + step] for step in range(3))
    # the vertex of the parabola through the three points
    shift = 0.5 * (right - left) / ((top - left) + (top - right))
    pitch = _RATE * _LAGS_PER_SAMPLE / (lag + 1 + shift)
    height = top + 0.25 * (right - left) * shift
    height = np.minimum(height, 1 / height)  # a height above 1 is an artefact of a changing level
    score = height + _OCTAVE_BONUS * np.log2(pitch / features.pitch_max)

    order = np.lexsort((-score, frame))
    order = order[(pitch[order] >= features.pitch_min) & (pitch[order] <= features.pitch_max)]
    rank = np.arange(len(order)) - np.searchsorted(frame[order], frame[order])
    order, rank = order[rank < _CANDIDATES], rank[rank < _CANDIDATES]
    hertz[frame[order], rank] = pitch[order]
    strength[frame[order], rank] = score[order]


def _unvoiced_scores(candidates: _Candidates) -> NDArray[np.float32]:
    """Score each frame as unvoiced.

    Quiet frames get a higher score, because hum and echo in the pauses are periodic too.
    """
    quiet = _QUIET * candidates.amplitude.max() + np.finfo(np.float32).tiny
    return np.asarray(_VOICING_THRESHOLD + np.maximum(1 - candidates.amplitude / quiet, 0))


def _voiced_scores(candidates: _Candidates) -> NDArray[np.float32]:
    """Penalise candidates that are both weak and far from this clip's usual pitch.

    With this penalty, one wide pitch range works for all voices. The resonance of a man's «х» is
    not mistaken for a child's pitch, but a clearly periodic sound is accepted at any pitch.
    """
    octaves, strength = np.log2(candidates.hertz), candidates.strength
    clear = (strength[:, 0] > 0.7) & (candidates.amplitude > 0.1 * candidates.amplitude.max())
    if not clear.any():
        return strength
    stray = np.maximum(np.abs(octaves - np.median(octaves[clear, 0])) - _USUAL_OCTAVES, 0)
    doubt = np.clip(0.9 - strength, 0, 1)
    return np.asarray(strength - _STRAY_COST * stray * doubt)


def _transition_costs(candidates: _Candidates) -> NDArray[np.float32]:
    """Return the transition costs, with shape [frames, state, previous state]."""
    octaves = np.log2(candidates.hertz)
    frames, count = octaves.shape
    costs = np.full((frames, count + 1, count + 1), _SWITCH_COST, dtype=np.float32)
    costs[:, 0, 0] = 0
    costs[1:, 1:, 1:] = _JUMP_COST * np.abs(octaves[1:, :, None] - octaves[:-1, None, :])
    return costs


def _best_path(scores: NDArray[np.float32], costs: NDArray[np.float32]) -> NDArray[np.intp]:
    """The Viterbi search: find the states with the highest sum of scores minus costs."""
    gains = scores[:, :, None] - costs
    totals = np.empty(scores.shape)
    totals[0] = scores[0]
    for frame in range(1, len(scores)):
        np.maximum.reduce(gains[frame] + totals[frame - 1], axis=1, out=totals[frame])
    # Finding the predecessors afterwards, all at once, halves the work in the loop.
    predecessors = (gains[1:] + totals[:-1, None, :]).argmax(axis=2).tolist()
    path = [int(totals[-1].argmax())]
    for choices in reversed(predecessors):
        path.append(choices[path[-1]])
    return np.array(path[::-1])


def _pyin(samples: Samples, audio: AudioSettings, features: FeatureSettings) -> NDArray[np.float32]:
    import librosa

    length = max(round(3 * audio.sample_rate / features.pitch_min), audio.hop_length)
    pitch, _voiced, _probability = librosa.pyin(
        pad_for_frames(samples, length, audio.hop_length),
        fmin=features.pitch_min,
        fmax=features.pitch_max,
        sr=audio.sample_rate,
        frame_length=length,
        hop_length=audio.hop_length,
        center=False,
        fill_na=0.0,
    )
    return np.asarray(pitch, dtype=np.float32)
