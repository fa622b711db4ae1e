"""The contents of a voice's .pth file. A checkpoint is such a file with the training state."""

from pathlib import Path

import torch

from kokoro.core.errors import FormatError, brief
from kokoro.models.acoustic.architecture import Architecture
from kokoro.models.acoustic.model import AcousticModel
from kokoro.models.acoustic.postprocessing import Postprocessing
from kokoro.models.pth import (
    VERSIONS,
    VOICE,
    Contents,
    pick_weights,
    read_file,
    require_finite,
    vocoder_fits,
    write_file,
)
from kokoro.settings.profile import CorpusProfile
from kokoro.voice.folder import FINAL_NAME, VOCODER_NAME, Weights, vocoder_folder


def describe(model: AcousticModel) -> Contents:
    """What a file needs, besides the weights, to rebuild `model` and speak with it."""
    return {
        "format": VOICE,
        "version": VERSIONS[VOICE],
        "architecture": model.architecture.model_dump(mode="json"),
        "profile": model.profile.model_dump(mode="json"),
        **model.postprocessing.model_dump(),
    }


def require_voice(contents: Contents, path: Path) -> None:
    if contents["format"] != VOICE:
        raise FormatError(
            f"{path} is a vocoder, not a voice.", "Name it in vocoder.path or --vocoder-path."
        )


def build_model(contents: Contents, weights: Weights, path: Path) -> AcousticModel:
    require_voice(contents, path)
    try:
        architecture = Architecture.model_validate(contents["architecture"])
        # Loading must not change the caller's random state.
        with torch.random.fork_rng(devices=[]):
            model = AcousticModel(architecture, CorpusProfile.model_validate(contents["profile"]))
        model.load_state_dict(pick_weights(contents, weights, path))
        # Format versions 1 and 2 don't have this key.
        model.postprocessing = Postprocessing.model_validate({"old_intonation": True} | contents)
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise FormatError(
            f"{path} is not a whole voice ({brief(error)}).", "Use the file as training wrote it."
        ) from error
    require_finite(model, path)
    return model.eval()


def with_vocoder(voice: Contents, vocoder: Contents) -> Contents:
    """Add the vocoder, without its raw weights, to the contents of a voice file."""
    return {**voice, "vocoder": {key: it for key, it in vocoder.items() if key != "raw"}}


def attach_vocoder(model: Path) -> None:
    """Copy the vocoder that lies beside a model folder into the folder's voice file.

    Nothing happens if either file is missing, or if the vocoder doesn't fit the voice.
    """
    voice_file, vocoder_file = model / FINAL_NAME, vocoder_folder(model) / VOCODER_NAME
    if voice_file.is_file() and vocoder_file.is_file():
        voice, vocoder = read_file(voice_file), read_file(vocoder_file)
        if vocoder_fits(voice, vocoder):
            write_file(voice_file, with_vocoder(voice, vocoder))
