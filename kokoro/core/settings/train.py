"""Settings of training."""

from kokoro.core.settings.base import Settings


class TrainSettings(Settings):
    """Training."""
