"""The hash of the code that decides what a network learns."""

from functools import cache
from pathlib import Path

from kokoro.core.sources import hash_logic, source_files

ACOUSTIC_TASK = "kokoro.training.acoustic.task"
VOCODER_TASK = "kokoro.training.vocoder.task"

_ALWAYS = ("kokoro.training.job", "kokoro.core.devices")
_NO_EFFECT_ON_WEIGHTS = (
    # These modules only handle files, messages, checkpoints and logs.
    "kokoro.core",
    "kokoro.models.pth",
    "kokoro.settings.keys",
    "kokoro.settings.paths",
    "kokoro.voice.folder",
    "kokoro.training.code",
    "kokoro.training.runs",
    "kokoro.training.acoustic.preview",
    # These modules affect training only through the features, which have their own content hash.
    "kokoro.corpus",
    "kokoro.features.index",
    "kokoro.settings.features",
    "kokoro.settings.text",
    "kokoro.text",
)
# The acoustic model uses these modules only when it is calibrated, after its last step. A change in
# them leaves the weights the same, so it starts no new run, and the voice keeps its calibration.
_ONLY_FOR_CALIBRATION = (
    "kokoro.audio.mel",
    "kokoro.audio.pitch",
    "kokoro.models.acoustic.inference",
    "kokoro.models.vocoder",
    "kokoro.settings.vocoder",
    "kokoro.voice.utterance",
)


def training_files(*task_modules: str) -> set[Path]:
    """The source files that affect the result of the training task in `task_modules`."""
    skip = _NO_EFFECT_ON_WEIGHTS + (_ONLY_FOR_CALIBRATION if ACOUSTIC_TASK in task_modules else ())
    return source_files([*_ALWAYS, *task_modules], skip=skip)


@cache
def training_code(*task_modules: str) -> str:
    """A hash of `training_files`. Rewording a message or a comment doesn't change it."""
    return hash_logic(training_files(*task_modules))
