"""A whole run in one folder, from stored features to the final voice."""

import logging
from dataclasses import dataclass
from pathlib import Path

from kokoro.core.settings.model import ModelSettings
from kokoro.core.settings.train import TrainSettings
from kokoro.features.index import FeatureIndex
from kokoro.model.acoustic import AcousticModel
from kokoro.model.blocks import Stack
from kokoro.training import starting
from kokoro.training.batching import Budget, Sampler
from kokoro.training.examples import Examples, make_examples
from kokoro.training.history import Row
from kokoro.training.layout import CLIP_LOSSES_NAME
from kokoro.training.loading import Loader
from kokoro.training.loop import Trainer
from kokoro.training.precision import Precision, choose_by_trial
from kokoro.training.state import RunState
from kokoro.training.world import World
from kokoro.voice.file import Contents, write_file
from kokoro.voice.folder import FINAL_NAME

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Start:
    """Weights to begin with: a checkpoint to continue, or a voice to fine-tune."""

    path: Path
    contents: Contents
    continues: bool


@dataclass(frozen=True)
class Outcome:
    metrics: dict[str, float | int | None]
    curves: list[Row]
    """One row an epoch."""
    steps: list[Row]
    """The scalars of evenly spaced steps."""


class Fit:
    """Building it checks that everything fits together; only `run` writes to `folder`."""

    def __init__(
        self,
        index: FeatureIndex,
        model_settings: ModelSettings,
        settings: TrainSettings,
        folder: Path,
        world: World,
        start: Start | None = None,
    ) -> None:
        budget = Budget.for_device(settings, world.device.type)
        self.examples: Examples = make_examples(
            index, budget.piece_frames, budget.clip_frames, settings.max_lost
        )
        model = (
            starting.model_from(start.path, start.contents, model_settings, index.profile)
            if start
            else starting.new_model(model_settings, index.profile, settings.seed)
        )
        model.load_state_dict(world.from_leader(model.state_dict()))
        sampler = Sampler(self.examples.train, budget, settings.seed)
        self.state = RunState(model.to(world.device), sampler, settings, world)
        _speed_or_memory(model, settings)
        loader = Loader(index, world.device, settings.memory_cache, world.local_size)
        data = starting.identify_data(index)
        self.trainer = Trainer(self.state, loader, self.examples.val, folder, data)
        if settings.amp == "profile":
            self.state.precision = Precision(self._best_precision(start), world.device)
        self._introduce()
        if start and start.continues:
            starting.resume(self.state, start.contents, data)
        elif start:
            log.info("Fine-tuning from %s.", start.path)

    def run(self) -> Outcome:
        state, trainer, examples = self.state, self.trainer, self.examples
        trainer.run()
        if state.sampler.epoch < state.settings.epochs:
            log.info("Stopped early: no new best in %d validations.", state.history.since_best)
        if not state.history.best:
            state.keep_as_best({})
        if state.world.leads:
            voice = state.final_voice()
            write_file(trainer.folder / FINAL_NAME, voice)
            state.average.model.load_state_dict(voice["model"])
            trainer.validator.write_clip_losses(
                state.average.model,
                [*examples.train, *examples.val, *examples.test],
                state.sampler.budget,
                trainer.folder / CLIP_LOSSES_NAME,
            )
        return Outcome(self._metrics(), state.history.rows, state.history.steps)

    def _best_precision(self, start: Start | None) -> str:
        state, world = self.state, self.state.world
        if (
            start
            and start.continues
            and start.contents["train"] == state.settings.model_dump(mode="json")
        ):
            return str(start.contents["state"]["precision"]["mode"])  # resume as it ran
        sampler = Sampler(self.examples.train, state.sampler.budget, state.settings.seed)
        sampler.start_epoch()
        batches = [self.trainer.loader(b) for b in sampler.take(state.settings.profile_amp_batches)]
        return world.from_leader(choose_by_trial(self.trainer.stepper.trial, batches, world.device))

    def _introduce(self) -> None:
        state, settings = self.state, self.state.model.architecture.settings
        log.info(
            "Training the %s model (%.1fM weights, %s decoder) on %s%s, in %s: "
            "%d examples, %d steps.",
            settings.preset,
            sum(parameter.numel() for parameter in state.model.parameters()) / 1e6,
            settings.decoder,
            state.world.device.type,
            f" with {state.world.size} processes" if state.world.size > 1 else "",
            state.precision.mode.replace("off", "fp32"),
            len(self.examples.train),
            state.steps_left,
        )
        if not (self.examples.val and state.settings.validation_interval):
            log.info("There is no validation, so the voice will be the last epoch's.")

    def _metrics(self) -> dict[str, float | int | None]:
        state, counters, record = self.state, self.state.counters, self.state.safeguards.record
        best = state.history.best
        return {
            "val_mel_loss": None,
            **{f"val_{name}": loss for name, loss in best["losses"].items()},
            "best_epoch": best["epoch"],
            "epochs": state.sampler.epoch,
            "steps": counters.step,
            "consumed_samples": counters.consumed_samples,
            "frames_per_second": round(counters.frames / counters.seconds),
            "world_size": state.world.size,
            "clips_left_out": len(self.examples.left_out),
            "skipped_steps": record.skips,
            "explosions": record.explosions,
            "rollbacks": record.rollbacks,
        }


def _speed_or_memory(model: AcousticModel, settings: TrainSettings) -> None:
    model.set_checkpointing(settings.gradient_checkpointing)
    if settings.compile:
        for module in model.modules():
            if isinstance(module, Stack):
                module.compile(dynamic=True)  # in place, so the checkpoint's keys don't change
