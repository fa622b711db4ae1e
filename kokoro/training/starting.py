"""Where a run's weights come from: chance, another voice, or a checkpoint."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch

from kokoro.core.errors import KokoroError
from kokoro.core.hashing import hash_values
from kokoro.core.profile import CorpusProfile
from kokoro.core.settings.model import ModelSettings
from kokoro.features.index import FeatureIndex
from kokoro.model.acoustic import AcousticModel
from kokoro.model.architecture import Architecture
from kokoro.training.state import RunState
from kokoro.voice.file import Contents, pick_weights

log = logging.getLogger(__name__)

_SHAPES_NO_WEIGHT = {"dropout", "stop_threshold"}
_SHAPES_THE_RATE = {"lr", "epochs", "schedule", "warmup_steps", "peak_factor", "peak_at"}


def identify_data(index: FeatureIndex) -> Contents:
    """Hashes of all that training takes from the features, and of the validation clips alone."""
    clips = index.clips[["id", "key", "speaker", "split", "phonemes", "durations"]]
    return {
        "clips": len(clips),
        "hash": hash_values(clips.to_numpy().tolist(), index.profile),
        "val_hash": hash_values(clips[clips["split"] == "val"].to_numpy().tolist()),
    }


def new_model(settings: ModelSettings, profile: CorpusProfile, seed: int) -> AcousticModel:
    torch.manual_seed(seed)
    return AcousticModel(Architecture.from_settings(settings), profile)


def model_from(
    source: Path, contents: Contents, settings: ModelSettings, profile: CorpusProfile
) -> AcousticModel:
    """A network for this corpus with the weights of a voice or checkpoint.

    Symbols and speakers are matched by name; new ones start untrained. The mel and energy scales
    stay as the weights learned them.
    """
    theirs = CorpusProfile.model_validate(contents["profile"])
    architecture = Architecture.model_validate(contents["architecture"])
    clashes = [
        *differences(theirs.audio.model_dump(), profile.audio.model_dump(), "audio."),
        *differences(
            architecture.settings.model_dump(exclude=_SHAPES_NO_WEIGHT),
            settings.model_dump(exclude=_SHAPES_NO_WEIGHT),
            "model.",
        ),
    ]
    if clashes:
        raise KokoroError(
            f"The weights in {source} don't fit these settings: {'; '.join(clashes)}.",
            "Set those back to the first values, or train from the start.",
        )
    statistics = theirs.statistics.model_copy(update={"log_pitch": profile.statistics.log_pitch})
    learned = set(theirs.symbols) - set(theirs.unseen)
    unseen = [symbol for symbol in profile.unseen if symbol not in learned]
    model = AcousticModel(
        architecture.model_copy(update={"settings": settings}),
        profile.model_copy(update={"statistics": statistics, "unseen": unseen}),
    )
    model.load_state_dict(_renumber(pick_weights(contents, "auto", source), theirs, model))
    return model


def resume(state: RunState, checkpoint: Contents, data: Contents) -> None:
    """Continue from `checkpoint`, saying what differs from the run that saved it."""
    theirs, ours = CorpusProfile.model_validate(checkpoint["profile"]), state.model.profile
    if (theirs.symbols, theirs.speakers) != (ours.symbols, ours.speakers):
        checkpoint = _renumber_checkpoint(checkpoint, theirs, state.model)
    state.restore(checkpoint)
    log.info("Resuming from step %d (epoch %d).", state.counters.step, state.sampler.epoch)

    before = {**checkpoint["train"], "resume": None}
    now = {**state.settings.model_dump(mode="json"), "resume": None}
    model = state.model.architecture.settings.model_dump()
    changes = [
        *differences(checkpoint["architecture"]["settings"], model, "model."),
        *differences(before, now, "train."),
        *differences({"processes": checkpoint["world_size"]}, {"processes": state.world.size}),
    ]
    if checkpoint["data"]["hash"] != data["hash"]:
        changes.append(f"the data: {checkpoint['data']['clips']} clips -> {data['clips']}")
    for change in changes:
        log.info("  Changed %s", change)
    if checkpoint["data"]["val_hash"] != data["val_hash"] or not now["validation_interval"]:
        state.history.forget_best()
    if any(before.get(key) != now[key] for key in _SHAPES_THE_RATE):
        state.schedule.retarget(state.counters.step, state.steps_left)
        state.history.since_best = state.safeguards.record.rollbacks = 0


def differences(
    before: Mapping[str, Any], now: Mapping[str, Any], prefix: str = ""
) -> Iterator[str]:
    for key, value in now.items():
        if isinstance(value, Mapping):
            yield from differences(before.get(key, {}), value, f"{prefix}{key}.")
        elif before.get(key, value) != value:
            yield f"{prefix}{key}: {before[key]} -> {value}"


def _renumber(
    weights: Mapping[str, torch.Tensor], theirs: CorpusProfile, model: AcousticModel
) -> dict[str, torch.Tensor]:
    """Move each embedding's rows to where `model` has that symbol or speaker."""
    weights = dict(weights)
    for name in ("symbols", "speakers"):
        key, old_names = f"encoder.{name}.weight", getattr(theirs, name)
        old = weights[key]
        rows = [
            old[old_names.index(item)] if item in old_names else old.mean(0)
            for item in getattr(model.profile, name)
        ]
        weights[key] = torch.stack(rows)
    return weights


def _renumber_checkpoint(
    checkpoint: Contents, theirs: CorpusProfile, model: AcousticModel
) -> Contents:
    """The optimiser's moments and the best weights no longer fit, and start afresh."""
    weights: Contents = {
        k: _renumber(checkpoint[k], theirs, model) for k in ("model", "ema") if k in checkpoint
    }
    parts = {**checkpoint["state"], "optimizer": {"moments": {}}}
    data = {**checkpoint["data"], "val_hash": None}
    return {**checkpoint, **weights, "state": parts, "data": data}
