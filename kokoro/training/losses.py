"""How wrong the network is about each clip."""

from collections.abc import Iterable

import torch
import torch.nn.functional as F
from torch import Tensor

from kokoro.core.settings.train import TrainSettings
from kokoro.model.acoustic import AcousticModel, Batch, Outputs
from kokoro.model.blocks import length_mask
from kokoro.training.examples import Example

_PER_TOKEN = ("duration_loss", "energy_loss")  # the others are means over frames


class Objective:
    """Losses as sums, so that any grouping into batches and ranks gives the same mean."""

    def __init__(self, settings: TrainSettings, has_stop_token: bool) -> None:
        self.stop_pos_weight = settings.stop_token_pos_weight
        self.weights = {
            "mel_loss": 1.0,
            "coarse_mel_loss": 0.5,
            "duration_loss": settings.duration_loss_weight,
            "pitch_loss": settings.pitch_loss_weight,
            "voicing_loss": settings.voicing_loss_weight,
            "energy_loss": settings.energy_loss_weight,
            **({"stop_token_loss": settings.stop_token_loss_weight} if has_stop_token else {}),
        }

    def sums(self, model: AcousticModel, batch: Batch, outputs: Outputs) -> Tensor:
        """Each loss summed over each clip: [batch, losses], in the order of `weights`."""
        frames, tokens = outputs.timeline.mask, batch.tokens != 0
        present = batch.durations > 0
        mel = model.scales.unit_mel(batch.mel)
        pitch = model.scales.unit_pitch(batch.log_pitch, batch.speakers)
        energy = outputs.timeline.average(model.scales.unit_energy(batch.energy))
        length = (outputs.tokens.log_duration - batch.durations.clamp(min=1).log()).square()
        pausing = _cross_entropy(outputs.tokens.presence, present) * model.is_pause[batch.tokens]
        # Interpolated pitch is only a guide, for frames that are wrongly taken to be voiced.
        pitch_weight = frames * (0.2 + 0.8 * batch.voiced)
        terms = [
            (outputs.mel - mel).abs().mean(-1) * frames,
            (outputs.coarse_mel - mel).abs().mean(-1) * frames,
            (length * present + pausing) * tokens,
            F.smooth_l1_loss(outputs.frames.pitch, pitch, reduction="none") * pitch_weight,
            _cross_entropy(outputs.frames.voicing, batch.voiced) * frames,
            (outputs.tokens.energy - energy).square() * present,
        ]
        if outputs.stop is not None:
            reduction = model.architecture.settings.reduction
            terms.append(self._stop(outputs.stop, frames.sum(1), reduction))
        return torch.stack([term.sum(1) for term in terms], dim=1)

    def counts(self, examples: Iterable[Example]) -> list[int]:
        """What each sum over these examples is divided by."""
        sizes = [(example.frames, len(example.tokens)) for example in examples]
        frames, tokens = map(sum, zip(*sizes, strict=True))
        return [tokens if name in _PER_TOKEN else frames for name in self.weights]

    def coefficients(self, counts: list[int]) -> list[float]:
        """What turns the sums into the total loss."""
        return [weight / count for weight, count in zip(self.weights.values(), counts, strict=True)]

    def means(self, sums: list[float], counts: list[int]) -> dict[str, float]:
        means = {name: s / c for name, s, c in zip(self.weights, sums, counts, strict=True)}
        total = sum(self.weights[name] * mean for name, mean in means.items())
        del means["coarse_mel_loss"]
        return {"total_loss": total, **means}

    def _stop(self, logits: Tensor, frames: Tensor, reduction: int) -> Tensor:
        steps = (frames + reduction - 1) // reduction
        real = length_mask(steps, logits.shape[1])
        last = real & ~length_mask(steps - 1, logits.shape[1])
        weight = reduction * real * (1 + (self.stop_pos_weight - 1) * last)
        return _cross_entropy(logits, last) * weight


def _cross_entropy(logits: Tensor, truth: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, truth.float(), reduction="none")
