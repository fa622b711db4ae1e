"""Reading recordings as mono samples."""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from kokoro.core.errors import AudioError

Samples = NDArray[np.float32]


def read_audio(path: Path, sample_rate: int | None = None) -> tuple[Samples, int]:
    """Return mono samples and their rate, which is `sample_rate` if that is given."""
    try:
        with path.open("rb") as file:
            channels, rate = soundfile.read(file, dtype="float32", always_2d=True)
    except OSError as error:
        raise AudioError(
            f"{path} can't be opened: {error.strerror}.",
            "Restore the file, or run `kokoro validate-corpus` again if the corpus has changed.",
        ) from error
    except soundfile.LibsndfileError as error:
        raise AudioError(
            f"{path} is not readable audio: {error.error_string}",
            "Export it again as WAV, FLAC, OGG or MP3.",
        ) from error
    samples = channels.mean(axis=1, dtype=np.float32)
    return resample(samples, rate, sample_rate or rate), sample_rate or rate


def resample(samples: Samples, rate: int, new_rate: int) -> Samples:
    if rate == new_rate:
        return samples
    return np.asarray(soxr.resample(samples, rate, new_rate), dtype=np.float32)
