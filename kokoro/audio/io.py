"""Reading recordings as mono samples, and writing speech."""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from kokoro.core.errors import AudioError
from kokoro.core.files import atomic_path

Samples = NDArray[np.float32]

_FORMATS = {".wav": ("WAV", "PCM_16"), ".flac": ("FLAC", "PCM_16"), ".ogg": ("OGG", "VORBIS")}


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


def write_audio(path: Path, samples: Samples, sample_rate: int) -> None:
    """Write WAV, FLAC or OGG, as the extension says."""
    if path.suffix.lower() not in _FORMATS:
        raise AudioError(
            f"Can't tell an audio format from the name {path}.",
            f"End the name with one of {', '.join(_FORMATS)}.",
        )
    container, encoding = _FORMATS[path.suffix.lower()]
    with atomic_path(path) as partial, partial.open("wb") as file:
        soundfile.write(file, samples, sample_rate, encoding, format=container)
