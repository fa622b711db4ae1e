"""Training the acoustic model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from kokoro.features.index import FeatureIndex
from kokoro.models.acoustic.architecture import Architecture
from kokoro.models.acoustic.model import AcousticModel, Batch
from kokoro.models.pth import Contents
from kokoro.models.voice_file import describe
from kokoro.settings.keys import set_option
from kokoro.settings.model import ModelSettings
from kokoro.settings.train import TrainSettings
from kokoro.training.acoustic import initial_weights
from kokoro.training.acoustic.calibration import calibrate
from kokoro.training.acoustic.losses import AcousticObjective
from kokoro.training.acoustic.preview import log_preview
from kokoro.training.data.balance import epoch_frames, repeats
from kokoro.training.data.batching import Budget
from kokoro.training.data.examples import Example, Examples, make_examples
from kokoro.training.data.loading import Loader
from kokoro.training.distributed import World
from kokoro.training.runs.logs import Logs
from kokoro.training.sizing import Workload, fit_voice
from kokoro.training.task import Load, Start, Task
from kokoro.voice.folder import BASE_VOICE, FINAL_NAME, voice_files

_FEW_STEPS = 1000


@dataclass
class AcousticTask(Task):
    index: FeatureIndex
    model_settings: ModelSettings
    settings: TrainSettings
    section = "train"
    final_name = FINAL_NAME

    @property
    def identity(self) -> Architecture:
        return Architecture.from_settings(self.model_settings)

    def files(self, path: Path) -> list[Path]:
        return voice_files(path)

    def fit(self, world: World, start: Start | None) -> None:
        # A voice that starts from the base voice speaks only the languages of its own corpus.
        if start and start.path != BASE_VOICE:
            profile = initial_weights.joint_profile(start.path, start.contents, self.index.profile)
            self.index = replace(self.index, profile=profile)
        settings = fit_voice(self.settings, self.workload(world), self.identity.decoder.width)
        if settings.optimizer == "auto":
            own = start.contents["train"]["optimizer"] if start and start.continues else "muon"
            settings = settings.model_copy(update={"optimizer": own})
        self.settings = settings

    def workload(self, world: World) -> Workload:
        return replace(super().workload(world), frames=sum(epoch_frames(self.index.clips)))

    def epoch(self, examples: Sequence[Example]) -> Sequence[Example]:
        times = repeats(self.index.clips).to_dict()
        return [example for example in examples for _ in range(times[example.clip])]

    def examples(self, budget: Budget) -> Examples:
        lost = self.settings.max_lost
        return make_examples(self.index, budget.piece_frames, budget.clip_frames, lost)

    def loader(self, world: World) -> Loader:
        return Loader(self.index, world.device, self.settings.memory_cache, world.local_size)

    def network(self, start: Start | None) -> AcousticModel:
        settings, profile = self.model_settings, self.index.profile
        model = (
            initial_weights.model_from(start.path, start.contents, settings, profile)
            if start
            else initial_weights.new_model(settings, profile, self.settings.seed)
        )
        if start and not start.continues:
            torch.manual_seed(self.settings.seed)
            initial_weights.add_variation(model)
        model.set_checkpointing(self.settings.gradient_checkpointing)
        return model

    def objective(self, model: AcousticModel) -> AcousticObjective:
        return AcousticObjective(self.settings, model)

    def header(self, model: AcousticModel) -> Contents:
        return describe(model)

    def title(self, model: AcousticModel) -> str:
        settings = model.architecture.settings
        return f"the {settings.preset} model with the {settings.decoder} decoder"

    def measure(self, model: AcousticModel, load: Load, examples: Sequence[Example]) -> Contents:
        calibrate(model, load, examples)
        return describe(model)

    def advice(self, world: World, steps: int) -> str | None:
        if world.device.type == "cpu" or self.settings.max_frames or steps >= _FEW_STEPS:
            return None
        return (
            f"With this device's largest batches the run has only {steps} steps, too few for a "
            f"good voice. Add {set_option('train.max_frames', 'auto')} to fit them to the corpus."
        )

    def show(self, logs: Logs, model: AcousticModel, batch: Batch, step: int) -> None:
        log_preview(logs, model, batch, step)

    def adapt(self, checkpoint: Contents, model: AcousticModel) -> Contents:
        return initial_weights.renumber_checkpoint(checkpoint, model)

    @torch.no_grad()
    def details(self, model: AcousticModel, batch: Batch) -> str:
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
