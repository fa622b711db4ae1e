"""Turn a trained voice into the shipped base voice.

    python -m recipes.base_voice PROJECT

PROJECT has trained on the corpus from `recipes.base_corpus`. The manual's page on the base voice
gives all the commands. This script writes the weights, and the list of the clips that they learned.
"""

import sys
from dataclasses import replace
from pathlib import Path

import torch

from kokoro.core.files import write_text
from kokoro.features.index import FeatureIndex, read_index
from kokoro.models.pth import Contents, read_file, write_file
from kokoro.models.voice_file import build_model, describe
from kokoro.settings.paths import PathSettings
from kokoro.settings.profile import CorpusProfile
from kokoro.training.acoustic.calibration import calibrate
from kokoro.training.data.examples import make_examples
from kokoro.training.data.loading import Loader
from kokoro.voice.folder import BASE_VOICE, FINAL_NAME

OFFERED = {"man": "nickolay", "woman": "kerstin"}
"""The shipped speakers, in alphabetical order, and their names in the corpus."""
CLIPS = Path(__file__).with_name("base_voice_clips.txt")


def shipped(voice: Contents) -> Contents:
    """Keep the offered speakers, who now speak Russian by default, and halve the file's size."""
    profile = CorpusProfile.model_validate(voice["profile"])
    weights = {name: tensor.half() for name, tensor in voice["model"].items()}
    rows = [profile.speakers.index(speaker) for speaker in OFFERED.values()]
    weights["encoder.speakers.weight"] = weights["encoder.speakers.weight"][rows]
    statistics = profile.statistics
    statistics.log_pitch = {new: statistics.log_pitch[old] for new, old in OFFERED.items()}
    statistics.speaker_mels = {new: statistics.speaker_mels[old] for new, old in OFFERED.items()}
    profile.speaker_languages = {}
    kept = {key: voice[key] for key in ("format", "version", "architecture")}
    return {**kept, "profile": profile.model_dump(mode="json"), "model": weights}


def calibrated(voice: Contents, index: FeatureIndex) -> Contents:
    """Calibrate the shipped voice on the clips of its default speaker."""
    model = build_model(voice, "auto", BASE_VOICE)
    model.postprocessing.old_intonation = False
    number = index.profile.speakers.index(OFFERED[model.profile.speakers[0]])
    own = [it for it in make_examples(index, 10**6, 10**6, 0).train if it.speaker == number]
    load = Loader(index, torch.device("cpu"), False)
    calibrate(model, load, [replace(example, speaker=0) for example in own])
    return voice | describe(model)


def main(project: Path) -> None:
    paths = PathSettings()
    voice = shipped(read_file(project / paths.model / FINAL_NAME))
    index = read_index(project / paths.features)
    write_file(BASE_VOICE, calibrated(voice, index))
    clips = index.clips
    write_text(CLIPS, "".join(f"{name}\n" for name in sorted(clips.query("split == 'train'").id)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
