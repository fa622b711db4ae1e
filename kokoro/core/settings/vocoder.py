"""Settings of the vocoders."""

from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from kokoro.core.settings.base import Settings


class VocoderSettings(Settings):
    """How mel frames become a waveform."""

    kind: Literal["pulse", "griffin_lim"] = "pulse"
    """pulse shapes a pulse train at the predicted pitch; griffin_lim uses the mel alone."""
    refinements: NonNegativeInt = 3
    """Passes in which the pulse vocoder pulls its output toward the mel."""
    griffin_lim_iterations: PositiveInt = 48
    """Passes of Griffin-Lim's phase search."""
