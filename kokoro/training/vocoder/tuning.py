"""Fine-tuning a vocoder on a voice's own mels."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from kokoro.core.errors import KokoroError
from kokoro.core.files import from_project
from kokoro.core.hashing import hash_file
from kokoro.models.acoustic.contrast import Contrast
from kokoro.models.pth import read_newest
from kokoro.models.voice_file import build_model
from kokoro.training.acoustic.initial_weights import joint_profile
from kokoro.training.data.examples import Example
from kokoro.training.data.feature_reader import FeatureReader
from kokoro.training.data.loading import Loader
from kokoro.training.vocoder.task import VocoderTask
from kokoro.voice.folder import vocoder_files, voice_files

_MUST_MATCH = ("audio", "symbols", "speakers", "languages")


class TuningTask(VocoderTask):
    """Gives the vocoder the mels that `voice` predicts from each clip's true timing and pitch."""

    reader = Loader

    def __init__(self, task: VocoderTask, vocoder: Path, voice: Path, output: Path) -> None:
        if vocoder_files(from_project(vocoder))[-1].resolve().parent == output.resolve():
            raise KokoroError(
                f"Tuning would overwrite the vocoder in {output}.", "Choose another --output."
            )
        file, contents = read_newest(voice_files(voice))
        index = replace(task.index, profile=joint_profile(file, contents, task.index.profile))
        super().__init__(index, task.own, task.waveforms, task.speaking)
        self.settings = self.settings.model_copy(update={"fine_tune": vocoder})
        self.voice, self.voice_hash = build_model(contents, "auto", file), hash_file(file)
        ours, theirs = self.index.profile, self.voice.profile
        if any(getattr(ours, key) != getattr(theirs, key) for key in _MUST_MATCH):
            raise KokoroError(
                f"The voice {file} was not trained on the features in {self.index.folder}.",
                "Run `dvc repro` first.",
            )
        self._whole = {clip.clip: clip for clip in (*self.clips.train, *self.clips.val)}
        self._predicted: dict[str, np.ndarray] = {}

    @property
    def identity(self) -> object:
        return [super().identity, self.voice_hash]

    @torch.no_grad()
    def mel(self, features: FeatureReader, example: Example) -> np.ndarray:
        assert isinstance(features, Loader)
        if example.clip not in self._predicted:
            voice = self.voice.to(features.device)
            mel = voice.scales.log_mel(voice(features([self._whole[example.clip]])).mel[0])
            if (blur := voice.postprocessing.blur) and self.speaking.contrast:
                mel = Contrast(blur, self.speaking.contrast).to(mel.device)(mel)
            self._predicted[example.clip] = mel.half().cpu().numpy()
        return self._predicted[example.clip]
