"""Users' own names and texts, as they may stand in a message."""

from collections.abc import Sequence

_NAMES_SHOWN = 5


def some_of(names: Sequence[str]) -> str:
    """The first few names, and a count of the rest."""
    rest = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {rest} more" if rest > 0 else "")


def printable(text: str) -> str:
    """Keep a file's control characters from reaching the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
