"""Losses on clips, with no training."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from kokoro.core.devices import is_out_of_memory, release_cache
from kokoro.core.files import write_csv
from kokoro.core.progress import track
from kokoro.model.acoustic import AcousticModel
from kokoro.training.batching import Budget
from kokoro.training.examples import Example
from kokoro.training.loading import Loader
from kokoro.training.losses import Objective
from kokoro.training.step import halves
from kokoro.training.world import World


class Validator:
    def __init__(self, loader: Loader, objective: Objective, world: World) -> None:
        self.loader, self.objective, self.world = loader, objective, world

    def losses(
        self, model: AcousticModel, examples: Sequence[Example], budget: Budget
    ) -> dict[str, float]:
        """Mean losses, with the work shared between the ranks. All of them must call it."""
        total = torch.zeros(len(self.objective.weights), device=self.world.device)
        for batch in self.world.share(_batches(examples, budget)):
            total += self._sums(model, batch).sum(0)
        return self.objective.means(
            self.world.add_up(total).tolist(), self.objective.counts(examples)
        )

    def write_clip_losses(
        self, model: AcousticModel, examples: Sequence[Example], budget: Budget, path: Path
    ) -> None:
        """List each clip's losses: those that stay high point to a wrong transcript."""
        clips: dict[str, list[tuple[Example, Tensor]]] = {}
        batches = _batches(examples, budget)
        for batch in track(batches, "Scoring each clip", len(batches)):
            for example, sums in zip(batch, self._sums(model, batch).cpu(), strict=True):
                clips.setdefault(example.clip, []).append((example, sums))
        rows = []
        for clip, pieces in sorted(clips.items()):
            total = torch.stack([sums for _, sums in pieces]).sum(0).tolist()
            means = self.objective.means(total, self.objective.counts(e for e, _ in pieces))
            losses = (round(means[name], 5) for name in ("mel_loss", "duration_loss"))
            rows.append((clip, pieces[0][0].split, *losses))
        write_csv(path, ("id", "split", "mel_loss", "duration_loss"), rows)

    @torch.no_grad()
    def describe_durations(self, model: AcousticModel, examples: Sequence[Example]) -> str:
        batch = self.loader(examples)
        outputs = model.eval()(batch)
        present = batch.durations > 0
        lines = [
            f"  {name} durations: mean {x.mean():.2f}, deviation {x.std():.2f}, "
            f"range {x.min():.1f} to {x.max():.1f} frames"
            for name, x in (
                ("predicted", outputs.tokens.log_duration[present].exp()),
                ("target", batch.durations[present].float()),
            )
        ]
        tokens, frames = batch.tokens != 0, outputs.timeline.mask
        masks = (
            f"{tokens.sum()} of {tokens.numel()} tokens, {frames.sum()} of {frames.numel()} frames"
        )
        return "\n".join([*lines, f"  masks: {masks} are real"])

    @torch.no_grad()
    def _sums(self, model: AcousticModel, examples: Sequence[Example]) -> Tensor:
        try:
            return self._sums_at_once(model.eval(), examples)
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
        release_cache(self.world.device)
        return torch.cat([self._sums(model, half) for half in halves(examples)])

    def _sums_at_once(self, model: AcousticModel, examples: Sequence[Example]) -> Tensor:
        batch = self.loader(examples)
        return self.objective.sums(model, batch, model(batch))


def _batches(examples: Sequence[Example], budget: Budget) -> list[list[Example]]:
    return [[examples[i] for i in batch] for batch in budget.group(examples, range(len(examples)))]
