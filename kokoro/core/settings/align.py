"""Settings of the aligners."""

from typing import Literal

from kokoro.core.settings.base import Settings


class AlignSettings(Settings):
    """Finding each phoneme in its recording."""

    backend: Literal["auto", "mfa", "builtin", "textgrids", "estimate"] = "auto"
    """auto takes mfa if it is installed, else builtin."""
