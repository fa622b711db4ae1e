"""The acoustic model, and its forward pass for training. Synthesis is in `inference.py`."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from kokoro.audio.harmonics import Harmonics
from kokoro.models.acoustic.architecture import Architecture
from kokoro.models.acoustic.autoregressive import AutoregressiveDecoder
from kokoro.models.acoustic.decoder import Conditions, Decoder, ParallelDecoder
from kokoro.models.acoustic.length_regulation import POSITION_FEATURES, Timeline
from kokoro.models.acoustic.postprocessing import Postprocessing
from kokoro.models.acoustic.predictors import FrameProsody, Predictors, TokenProsody
from kokoro.models.acoustic.scales import Scales
from kokoro.models.acoustic.variation import Variation
from kokoro.models.layers.blocks import Stack, StackShape
from kokoro.settings.profile import CorpusProfile

_PITCH_BINS = 13


class Batch(NamedTuple):
    """A batch of padded training clips. The features are not normalised."""

    tokens: Tensor  # [batch, tokens], 0 on padding
    durations: Tensor  # [batch, tokens]
    speakers: Tensor  # [batch]
    mel: Tensor  # [batch, frames, n_mels]
    log_pitch: Tensor  # [batch, frames], interpolated through unvoiced frames
    voiced: Tensor  # [batch, frames]
    energy: Tensor  # [batch, frames]


class Outputs(NamedTuple):
    """Predictions for a batch, normalised as `Scales` does it."""

    timeline: Timeline
    tokens: TokenProsody
    frames: FrameProsody
    coarse_mel: Tensor  # before the postnet
    mel: Tensor
    stop: Tensor | None  # [batch, steps] logits
    hints: Tensor | None = None  # [batch, tokens, width], the input of `Variation`


class PhonemeEncoder(nn.Module):
    """Encodes tokens.

    A token's id gives both its symbol and its language: see `CorpusProfile.first_token`.
    """

    def __init__(self, profile: CorpusProfile, shape: StackShape, dropout: float) -> None:
        super().__init__()
        self.symbols = nn.Embedding(len(profile.symbols), shape.width, padding_idx=0)
        self.speakers = nn.Embedding(len(profile.speakers), shape.width)
        nn.init.zeros_(self.speakers.weight)
        self.stack = Stack(shape.width, shape, shape.width, dropout)
        self.languages: nn.Embedding | None = None
        if len(profile.languages) > 1:
            self.languages = nn.Embedding(len(profile.languages), shape.width)
            nn.init.zeros_(self.languages.weight)

    def forward(self, tokens: Tensor, speakers: Tensor, mask: Tensor) -> Tensor:
        """Tokens [batch, tokens] and speakers [batch] to [batch, tokens, width]."""
        if self.languages:
            count = self.symbols.num_embeddings
            x = self.symbols(tokens % count) + self.languages(tokens // count)
        else:
            x = self.symbols(tokens)
        return self.stack(x, mask) + self.speakers(speakers)[:, None]


class AcousticModel(nn.Module):
    """Encodes phonemes, predicts their prosody, and decodes mel frames from both."""

    is_pause: Tensor
    pitch_bins: Tensor

    def __init__(self, architecture: Architecture, profile: CorpusProfile) -> None:
        super().__init__()
        self.architecture, self.profile = architecture, profile
        settings, n_mels = architecture.settings, profile.audio.n_mels
        self.scales, self.harmonics = Scales(profile), Harmonics(profile.audio)
        self.register_buffer("is_pause", torch.tensor(profile.token_is_pause), persistent=False)
        self.register_buffer("pitch_bins", torch.linspace(-3, 3, _PITCH_BINS), persistent=False)

        self.encoder = PhonemeEncoder(profile, architecture.encoder, settings.dropout)
        self.predictors = Predictors(architecture)
        inputs = architecture.encoder.width + POSITION_FEATURES + _PITCH_BINS + 2
        self.decoder: Decoder
        self.stop_head: nn.Module | None = None
        if settings.decoder == "parallel":
            self.decoder = ParallelDecoder(inputs, architecture.decoder, n_mels)
        else:
            self.decoder = AutoregressiveDecoder(inputs, architecture.decoder, n_mels, settings)
            self.stop_head = nn.Linear(architecture.decoder.width, 1)
        self.postnet = Stack(n_mels, architecture.postnet, n_mels)
        self.postnet.start_at_zero()
        self.variation: Variation | None = None
        if architecture.variation:
            self.variation = Variation(self.predictors.hint_width, architecture.variation)
        self.postprocessing = Postprocessing()

    def forward(self, batch: Batch) -> Outputs:
        """Predict the prosody and the mel. The decoder is given the true prosody."""
        token_mask = batch.tokens != 0
        encoded = self.encoder(batch.tokens, batch.speakers, token_mask)
        tokens, hints = self.predictors.for_tokens(encoded, token_mask)
        timeline = Timeline(batch.durations, batch.mel.shape[1])
        frames = self.predictors.for_frames(hints, timeline)
        energy = timeline.average(self.scales.unit_energy(batch.energy))
        conditions = self.conditions(
            encoded, batch.speakers, timeline, energy, batch.log_pitch, batch.voiced
        )
        timbre = self.scales.timbre(batch.speakers)
        coarse, states = self.decoder(conditions, self.scales.unit_mel(batch.mel) - timbre)
        coarse, mel = coarse + timbre, coarse + self.postnet(coarse, timeline.mask) + timbre
        stop = self.stop_head(states)[..., 0].float() if self.stop_head else None
        return Outputs(timeline, tokens, frames, coarse.float(), mel.float(), stop, hints)

    def set_checkpointing(self, enabled: bool) -> None:
        for module in self.modules():
            if isinstance(module, Stack | AutoregressiveDecoder):
                module.checkpointing = enabled

    def conditions(
        self,
        encoded: Tensor,
        speakers: Tensor,
        timeline: Timeline,
        energy: Tensor,
        log_pitch: Tensor,
        voiced: Tensor,
    ) -> Conditions:
        """Build the decoder's input. The prosody is true in training and predicted in synthesis."""
        pitch = self.scales.unit_pitch(log_pitch, speakers).clamp(-3, 3)
        soft_bins = (-2 * (pitch[..., None] - self.pitch_bins).square()).clamp(min=-20).exp()
        features = [
            timeline.expand(torch.cat([encoded.float(), energy[..., None]], dim=-1)),
            timeline.positions(),
            soft_bins * voiced[..., None],
            voiced[..., None].float(),
        ]
        return Conditions(torch.cat(features, -1), self.harmonics(log_pitch, voiced), timeline.mask)
