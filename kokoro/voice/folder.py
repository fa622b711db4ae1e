"""The names in a model folder."""

import re
from pathlib import Path

from kokoro.core.errors import FormatError

FINAL_NAME = "kokoro_russian_final.pth"
LOGS_NAME = "logs"
_CHECKPOINT = re.compile(r"checkpoint_epoch_(\d+)\.pth")


def checkpoint_name(epoch: int) -> str:
    return f"checkpoint_epoch_{epoch}.pth"


def checkpoints_by_epoch(folder: Path) -> dict[int, Path]:
    """Oldest first."""
    matches = ((_CHECKPOINT.fullmatch(path.name), path) for path in folder.glob("*.pth"))
    return dict(sorted((int(match[1]), path) for match, path in matches if match))


def find_checkpoints(folder: Path) -> list[Path]:
    """Oldest first."""
    return list(checkpoints_by_epoch(folder).values())


def voice_files(path: Path) -> list[Path]:
    """What `path` may mean, best last: itself, a folder's final voice, or its checkpoints."""
    if path.is_file():
        return [path]
    if (path / FINAL_NAME).is_file():
        return [path / FINAL_NAME]
    if checkpoints := find_checkpoints(path):
        return checkpoints
    raise FormatError(
        f"{path} holds no {FINAL_NAME} and no checkpoint."
        if path.is_dir()
        else f"There is no voice at {path}.",
        "Give the path of a model folder or a .pth file, or train one with `dvc repro`.",
    )
