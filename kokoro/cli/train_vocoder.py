"""`kokoro train-vocoder` and `kokoro tune-vocoder`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kokoro.cli.params import Overrides, ParamsFile, load_params
from kokoro.cli.terminal import finish_stage
from kokoro.cli.train import relaunched

if TYPE_CHECKING:
    from kokoro.core.settings.params import Params
    from kokoro.training.vocoder_task import VocoderTask


def train_vocoder(
    params: ParamsFile = None,
    overrides: Overrides = None,
    if_chosen: Annotated[
        bool,
        typer.Option(
            "--if-chosen",
            help="Train only if vocoder.kind asks for it; else store the vocoder that it names.",
        ),
    ] = False,
) -> None:
    """Train the neural vocoder on the recordings."""
    settings = load_params(params, overrides)

    from kokoro.voice.folder import VOCODER_NAME, vocoder_folder

    chosen, folder = settings.vocoder, vocoder_folder(settings.paths.model)
    if if_chosen and (chosen.kind != "neural" or chosen.path):
        from kokoro.voice.vocoder_file import store_vocoder

        store_vocoder(chosen, settings.audio, folder / VOCODER_NAME)
        finish_stage(settings, "vocoder", {"kind": chosen.kind, "steps": 0}, folder)
    elif not relaunched(settings.vocoder_train.processes, "train-vocoder", params, overrides):
        _run(_task(settings), settings, "vocoder", folder)


def tune_vocoder(
    params: ParamsFile = None,
    overrides: Overrides = None,
    output: Annotated[Path, typer.Option(help="Folder for the tuned vocoder.")] = Path(
        "models/tuned_vocoder"
    ),
) -> None:
    """Fine-tune the neural vocoder on the mels that the voice predicts."""
    settings = load_params(params, overrides)
    processes = settings.vocoder_train.processes
    if relaunched(processes, "tune-vocoder", params, overrides, f"--output={output}"):
        return
    from kokoro.training.vocoder_task import TuningTask
    from kokoro.voice.folder import vocoder_folder

    source = settings.vocoder.path or vocoder_folder(settings.paths.model)
    task = TuningTask(_task(settings), source, settings.paths.model, output)
    _run(task, settings, "tune_vocoder", output)
    typer.echo(f"To use it, set vocoder.kind to neural and vocoder.path to {output.absolute()}")


def _task(settings: "Params") -> "VocoderTask":
    from kokoro.core.files import work_dir
    from kokoro.features.index import read_index
    from kokoro.training.vocoder_task import VocoderTask
    from kokoro.training.waveforms import Waveforms

    index = read_index(settings.paths.features)
    waveforms = Waveforms(work_dir(settings.paths.work, "waveforms"), settings.features)
    return VocoderTask(index, settings.vocoder_train, waveforms, settings.vocoder)


def _run(task: "VocoderTask", settings: "Params", stage: str, folder: Path) -> None:
    from kokoro.training.stage import run_task

    if outcome := run_task(task, folder, settings.paths.work / stage):
        finish_stage(settings, stage, {"kind": "neural", **outcome.metrics}, folder)
