"""A folder of NPZ files, each named by a hash of a recording and its feature settings."""

import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kokoro.core.errors import FormatError
from kokoro.core.files import atomic_path
from kokoro.core.hashing import hash_values
from kokoro.settings.audio import AudioSettings
from kokoro.settings.features import FeatureSettings

VERSION = 2
"""Part of every key.

Increase it when the same recording and settings would give different arrays.
"""

_CHECK_DIGITS = 8
_KEY = re.compile(r"[0-9a-f]{32}")


@dataclass(frozen=True)
class ClipFeatures:
    """What is measured in one recording. Nothing here depends on its text or alignment."""

    mel: NDArray[np.float32]
    """[frames, n_mels], natural log of magnitude."""
    pitch: NDArray[np.float32]
    """[frames], in Hz; 0 where unvoiced."""
    energy: NDArray[np.float32]
    """[frames], natural log."""
    offset: float
    """Seconds trimmed from the start of the recording."""

    @property
    def voiced(self) -> NDArray[np.bool_]:
        return self.pitch > 0


def feature_key(
    audio_hash: str, audio: AudioSettings, features: FeatureSettings, dry: bool = False
) -> str:
    """The name under which a recording's features are stored.

    The name ends in check digits. They show that a file belongs to the store, even if the file is
    damaged, so that cleaning up never deletes a user's file.
    """
    shaping = features.model_dump(exclude={"max_lost"})
    return _with_check_digits(hash_values(VERSION, audio_hash, audio, shaping, *["dried"] * dry))


def _with_check_digits(digest: str) -> str:
    body = digest[:-_CHECK_DIGITS]
    return body + hash_values("kokoro features", body)[:_CHECK_DIGITS]


class FeatureStore:
    """The feature files. They are written atomically, and equal features give identical files."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"

    def stored_keys(self) -> set[str]:
        """The keys of all files named by `feature_key`, including damaged ones."""
        names = (path.stem for path in self.folder.glob("*.npz"))
        return {name for name in names if _KEY.fullmatch(name) and name == _with_check_digits(name)}

    def save(self, key: str, features: ClipFeatures) -> None:
        arrays = {
            "mel": np.ascontiguousarray(features.mel, dtype="<f4"),
            "pitch": np.ascontiguousarray(features.pitch, dtype="<f4"),
            "voiced": features.voiced,
            "energy": np.ascontiguousarray(features.energy, dtype="<f4"),
            "offset": np.array(features.offset, dtype="<f8"),
        }
        with atomic_path(self.path(key)) as partial, zipfile.ZipFile(partial, "w") as archive:
            archive.comment = key.encode()
            for name, array in arrays.items():
                buffer = io.BytesIO()
                np.save(buffer, array)
                # Use a ZipInfo, which has a fixed date. With a plain name, the file would contain
                # the current time.
                archive.writestr(zipfile.ZipInfo(f"{name}.npy"), buffer.getvalue())

    def load(self, key: str) -> ClipFeatures:
        """Read a file, checking every array against its CRC-32."""
        path = self.path(key)
        fix = "Run `kokoro extract-features`, which recomputes only such files."
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            raise FormatError(f"The feature file {path} is missing.", fix) from None
        try:
            return _parse(content, key)
        except Exception as error:  # zipfile and numpy raise many kinds of error on bad bytes
            raise FormatError(f"The feature file {path} is damaged: {error}", fix) from error


def _parse(content: bytes, key: str) -> ClipFeatures:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if archive.comment != key.encode():
            raise ValueError("it was not written under this name")
        mel, pitch, _voiced, energy, offset = (
            np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
            for name in ("mel", "pitch", "voiced", "energy", "offset")
        )
    if mel.ndim != 2 or not pitch.shape == energy.shape == mel.shape[:1]:
        raise ValueError("its arrays differ in length")
    return ClipFeatures(mel, pitch, energy, float(offset))
