"""Settings of the report."""

from kokoro.core.settings.base import Settings


class AnalyzeSettings(Settings):
    """The report and the thresholds of its checklist."""
