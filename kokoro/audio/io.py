"""Reading recordings as mono samples."""

import logging
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import NDArray

from kokoro.audio.decoding.files import decode
from kokoro.core.errors import AudioError
from kokoro.core.messages import printable

log = logging.getLogger(__name__)

Samples = NDArray[np.float32]

# the most samples of each channel that are used to detect an inverted channel
_MOST_COMPARED = 2**20
_CANCELLING = 2  # a channel is inverted only if that raises the power of the mix by this factor


def read_audio(path: Path | str, sample_rate: int | None = None) -> tuple[Samples, int]:
    """Return mono samples and their rate, which is `sample_rate` if that is given."""
    try:
        channels, rate, truncation, _ = decode(Path(path))
    except OSError as error:
        raise AudioError(
            f"{path} can't be opened: {error.strerror}.",
            "Restore the file, or run `kokoro validate-corpus` again if the corpus has changed.",
        ) from error
    if truncation:
        log.warning("%s was cut short: %s.", printable(str(path)), truncation)
    samples, _ = mix_down(channels)
    return resample(samples, rate, sample_rate or rate), sample_rate or rate


def resample(samples: Samples, rate: int, new_rate: int) -> Samples:
    if rate == new_rate:
        return samples
    return np.asarray(soxr.resample(samples, rate, new_rate), dtype=np.float32)


def mix_down(channels: NDArray[np.float32]) -> tuple[NDArray[np.float32], bool]:
    """Average [samples, channels] to mono, and also return whether a channel was inverted first.

    A miswired cable inverts one channel. A plain average would then cancel the speech.
    """
    if channels.shape[1] == 1:
        return channels[:, 0], False
    with np.errstate(all="ignore"):  # the caller checks for NaN samples
        signs = _polarities(channels[:: len(channels) // _MOST_COMPARED + 1])
        mixed = (channels if signs is None else channels * signs).mean(axis=1, dtype=np.float32)
    return mixed, signs is not None


def _polarities(channels: NDArray[np.float32]) -> NDArray[np.float32] | None:
    if len(channels) < 2:
        return None
    covariance = np.cov(np.ascontiguousarray(channels.T))
    signs = np.where(covariance[covariance.diagonal().argmax()] < 0, -1, 1).astype(np.float32)
    return signs if signs @ covariance @ signs > _CANCELLING * covariance.sum() else None
