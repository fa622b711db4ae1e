"""Settings of evaluation."""

from kokoro.core.settings.base import Settings


class EvaluateSettings(Settings):
    """Scoring the voice on sentences that it has not trained on."""
