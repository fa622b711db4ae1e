"""Settings of the mel definition and of feature extraction."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from kokoro.core.settings.base import Settings


class AudioSettings(Settings):
    """The mel spectrogram. The defaults are HiFi-GAN's, so that its vocoders fit."""

    sample_rate: PositiveInt = 22050
    """Recordings are resampled to this rate, and the voice speaks at it."""
    n_fft: PositiveInt = 1024
    """FFT size, in samples."""
    win_length: PositiveInt = 1024
    """Length of the Hann window, in samples."""
    hop_length: PositiveInt = 256
    """Samples from one frame to the next."""
    n_mels: PositiveInt = 80
    """Number of Slaney mel bands."""
    fmin: NonNegativeFloat = 0.0
    """Bottom of the lowest band, in Hz."""
    fmax: PositiveFloat = 8000.0
    """Top of the highest band, in Hz."""

    @property
    def frame_rate(self) -> float:
        return self.sample_rate / self.hop_length


class FeatureSettings(Settings):
    """Trimming, levelling and pitch tracking."""
