"""`kokoro fingerprint`."""

from pathlib import Path


def fingerprint() -> None:
    """Note the installed library's code in a project that `kokoro init` made."""
    from kokoro.project.library import write_fingerprints

    write_fingerprints(Path())
