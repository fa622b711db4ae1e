"""Settings of the corpus reader."""

from pathlib import Path

from kokoro.core.settings.base import Settings


class CorpusSettings(Settings):
    """Your recordings and their transcripts."""

    dir: Path = Path("data/demo")
    """The corpus folder."""
