"""Errors that a user can cause and fix."""

import errno
import os
import sys
from importlib.util import find_spec
from pathlib import Path

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
"""The error numbers for a full disk, an exceeded quota and a file-size limit."""
FREE_SPACE = "Free some disk space and run the command again."


class KokoroError(Exception):
    """An error that has a `cause` and a `fix`. The cause names the file or setting at fault."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)
        self.cause = cause
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.cause}\nFix: {self.fix}"


class SettingsError(KokoroError):
    """A setting is unknown, of the wrong type or out of range."""


class TextError(KokoroError):
    """A text can't be spoken."""


class NothingToSayError(TextError):
    """A text has no words: it is empty, or holds only punctuation, emoji or code."""


class AudioError(KokoroError):
    """A recording can't be read or used."""


class FormatError(KokoroError):
    """A stored file is missing, damaged, of another kind, or from a newer release."""


def check_version(path: Path, found: int, newest_known: int) -> None:
    if found > newest_known:
        raise FormatError(
            f"{path} has format version {found}, and this release reads up to {newest_known}.",
            "Upgrade kokoro-russian.",
        )


def require_extra(extra: str, *modules: str) -> None:
    """Fail with the install command if a module of an optional extra is missing."""
    if missing := [name for name in modules if find_spec(name) is None]:
        fix = f"Run: pip install 'kokoro-russian[{extra}]'"
        if "onnxruntime" in missing and sys.version_info >= (3, 15):
            fix = "The extra has no onnxruntime for Python 3.15 or later. Use Python 3.14."
        raise KokoroError(
            f"This needs {' and '.join(missing)}, from the optional `{extra}` extra.", fix
        )


def no_room_in(message: str) -> str | None:
    """Return the phrase that reports a full disk in another program's message, if any."""
    phrases = (*map(os.strerror, NO_ROOM), "database or disk is full")
    return next((phrase for phrase in phrases if phrase in message), None)


def brief(error: Exception) -> str:
    """The start of an error's message, on one line."""
    return " ".join(str(error).split())[:160]
