"""From an utterance to a mel spectrogram. Torch and the exported graphs run this same pass."""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kokoro.models.acoustic import variation
from kokoro.models.acoustic.contrast import REACH, Contrast
from kokoro.models.acoustic.curves import smooth
from kokoro.models.acoustic.decoder import Conditions
from kokoro.models.acoustic.intonation import SEMITONE, Intonation
from kokoro.models.acoustic.length_regulation import Timeline
from kokoro.models.acoustic.model import AcousticModel
from kokoro.voice.backend import Prediction
from kokoro.voice.options import StopRule
from kokoro.voice.utterance import NumpyUtterance, Utterance

_LONGEST_TOKEN = 250  # The most frames for one token. Only a diverged network predicts more.
# The pitch shift changes from one word's value to the next word's over this many frames.
_GLIDE_FRAMES = 7


class Prosody(NamedTuple):
    """The prosody of an utterance, which is predicted before the mel is decoded."""

    durations: Tensor  # [tokens], in frames
    log_energy: Tensor  # [tokens]
    pitch: Tensor  # [frames] in Hz, 0 where unvoiced
    conditions: Conditions


class MelGenerator(nn.Module):
    """Runs a trained acoustic model for synthesis. `contrast` is the strength of the postfilter."""

    def __init__(self, model: AcousticModel, contrast: float = 0.0) -> None:
        super().__init__()
        self.model, blur = model, model.postprocessing.blur
        self.intonation = Intonation(model.profile, model.postprocessing.old_intonation)
        self.contrast = Contrast(blur, contrast) if blur and contrast else None
        self.to(self.device).eval()

    @property
    def device(self) -> torch.device:
        return self.model.is_pause.device

    def tensors(self, utterance: NumpyUtterance) -> Utterance[Tensor]:
        return Utterance(*(torch.from_numpy(array).to(self.device) for array in utterance))

    def forward(
        self, utterance: Utterance[Tensor], stop: StopRule = StopRule()
    ) -> Prediction[Tensor]:
        prosody = self.prosody(utterance)
        mel, stopped = self.decode(prosody.conditions, utterance.speaker, stop)
        return Prediction(mel, resized(prosody.pitch, mel.shape[0]), prosody.durations, stopped)

    def prosody(self, utterance: Utterance[Tensor]) -> Prosody:
        """Predict the prosody. This first half of the pass needs the whole utterance at once."""
        model, tokens, speaker = self.model, utterance.tokens[None], utterance.speaker
        encoded = model.encoder(tokens, speaker, tokens != 0)
        predicted, hints = model.predictors.for_tokens(encoded, tokens != 0)
        is_pause = model.is_pause[tokens]
        is_spoken = ~is_pause | (predicted.presence > 0)
        duration_change, pitch_change = self._sample_reading(utterance, hints, is_spoken)
        longer, louder = self.intonation.token_changes(utterance)
        energy = predicted.energy + louder

        frames = (predicted.log_duration + duration_change).exp() * longer
        frames = frames.clamp(max=_LONGEST_TOKEN) / utterance.speed
        frames = torch.where(is_pause, frames * is_spoken * utterance.pause, frames.clamp(min=1))
        timeline = _timeline(frames)

        pitch, voicing = model.predictors.for_frames(hints, timeline)
        voiced = voicing > 0
        if model.variation:
            change = timeline.expand(pitch_change[..., None])[..., 0]
            widening = model.postprocessing.widening * utterance.expressiveness
            varied = variation.varied_pitch(pitch, voiced, change, widening)
            is_old = model.postprocessing.old_intonation
            pitch = (variation.clip_new_peaks if is_old else variation.lower_new_peaks)(
                varied, pitch
            )
        log_pitch = model.scales.log_pitch(pitch.clamp(-5, 5), speaker)
        log_pitch = self.intonation(log_pitch[0], timeline.durations[0], utterance)[None]
        log_pitch = log_pitch + _pitch_shift(utterance.pitch, timeline)

        return Prosody(
            timeline.durations[0],
            model.scales.log_energy(energy[0]),
            (log_pitch.exp() * voiced)[0],
            model.conditions(encoded, speaker, timeline, energy, log_pitch, voiced),
        )

    def decode(
        self, conditions: Conditions, speaker: Tensor, stop: StopRule = StopRule()
    ) -> tuple[Tensor, bool]:
        """Decode the mel, which is the second half of the pass.

        Returns the log mel, [frames, n_mels], and whether decoding ended before the length limit.
        """
        model = self.model
        coarse, stopped = model.decoder.generate(conditions, model.stop_head, stop)
        mel = coarse + model.postnet(coarse, torch.ones_like(coarse[..., 0], dtype=torch.bool))
        mel = model.scales.log_mel((mel + model.scales.timbre(speaker))[0])
        return self.contrast(mel) if self.contrast else mel, stopped

    @property
    def reach(self) -> int | None:
        """How many frames `decode` sees on each side of a frame. None if it sees them all."""
        stacks = self.model.architecture.decoder, self.model.architecture.postnet
        if self.model.stop_head or any(stack.heads for stack in stacks):
            return None
        return sum(stack.reach for stack in stacks) + (REACH if self.contrast else 0)

    def _sample_reading(
        self, utterance: Utterance[Tensor], hints: Tensor, is_spoken: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Sample random offsets for each token's log duration and pitch. Each is [1, tokens]."""
        if self.model.variation is None:
            return torch.zeros_like(hints[..., 0]), torch.zeros_like(hints[..., 0])
        tokens = utterance.tokens[None]
        # Mix the text into the seed, so that each sentence varies in its own way.
        seed = utterance.seed % variation.SEEDS + tokens.sum(1)
        sampled = self.model.variation.sample(hints, is_spoken, seed)
        is_pause = self.model.is_pause[tokens]
        return variation.token_changes(sampled * utterance.expressiveness, is_pause, is_spoken)


def resized(pitch: Tensor, frames: int) -> Tensor:
    """Cut or pad the pitch to `frames` frames.

    The autoregressive decoder makes a few more or fewer frames than the durations predict.
    """
    return F.pad(pitch, (0, frames - pitch.shape[0]))


def _timeline(frames: Tensor) -> Timeline:
    """Round the durations, [1, tokens], to whole frames.

    The token boundaries are rounded, not the lengths, so that the rounding errors don't add up.
    """
    ends = (frames.cumsum(1) + 0.5).long()
    durations = ends - F.pad(ends, (1, -1))
    length: Any = durations.sum().item()  # a symbolic integer during export
    torch.sym_constrain_range(length, min=1)
    return Timeline(durations, length)


def _pitch_shift(semitones: Tensor, timeline: Timeline) -> Tensor:
    """Each token's shift, [tokens], as a change of log pitch, [1, frames]."""
    steps = timeline.expand(semitones[None, :, None])[..., 0]
    return smooth(steps, steps.new_full((_GLIDE_FRAMES,), SEMITONE / _GLIDE_FRAMES))
