"""The vocoder that the settings name, on a device where it works."""

import torch
from torch import Tensor

from kokoro.core.devices import fft_device
from kokoro.core.errors import SettingsError
from kokoro.core.settings.audio import AudioSettings
from kokoro.core.settings.vocoder import VocoderSettings
from kokoro.vocoder.griffin_lim import GriffinLimVocoder
from kokoro.vocoder.pulse import PulseVocoder


class Vocoder:
    """Turns frames made with the `audio` settings into samples."""

    def __init__(
        self, settings: VocoderSettings, audio: AudioSettings, device: torch.device
    ) -> None:
        self.audio = audio
        self.device = fft_device(device, audio.n_fft)
        self.network = (
            PulseVocoder(audio, settings.refinements)
            if settings.kind == "pulse"
            else GriffinLimVocoder(audio, settings.griffin_lim_iterations)
        ).to(self.device)

    @torch.inference_mode()
    def __call__(self, mel: Tensor, pitch: Tensor, seed: int = 0) -> Tensor:
        """Log mel [frames, n_mels] and pitch [frames] in Hz to [frames * hop], on the CPU."""
        generator = torch.Generator().manual_seed(seed)
        return self.network(mel.to(self.device), pitch.to(self.device), generator).cpu()

    def require(self, audio: AudioSettings) -> None:
        """Refuse frames that were made with other settings."""
        differences = [
            f"audio.{key} is {value} for the frames and {getattr(self.audio, key)} for the vocoder"
            for key, value in audio
            if value != getattr(self.audio, key)
        ]
        if differences:
            raise SettingsError(
                f"The vocoder does not fit: {'; '.join(differences)}.",
                "Use a vocoder with the voice's audio settings, or train the voice with these.",
            )
