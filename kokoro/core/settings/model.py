"""Settings of the acoustic network."""

from kokoro.core.settings.base import Settings


class ModelSettings(Settings):
    """The acoustic network."""
