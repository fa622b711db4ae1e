"""What a voice stores besides its weights, to correct the network's predictions in synthesis."""

from pydantic import BaseModel

from kokoro.models.acoustic.contrast import Blur


class Postprocessing(BaseModel):
    """Each field is a key of the voice file. Calibration sets the first two after training."""

    widening: float = 0.17
    """How much the average pitch contour is widened."""
    blur: Blur | None = None
    """The statistics that the postfilter needs. Without them there is no postfilter."""
    old_intonation: bool = False
    """Whether the voice keeps the intonation of format versions 1 and 2.

    Its pitch is then not smoothed, and its high peaks and its questions are flatter.
    """
