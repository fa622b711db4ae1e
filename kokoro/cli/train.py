"""`kokoro train`."""

import os
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from kokoro.cli.params import Overrides, ParamsFile, load_params
from kokoro.cli.terminal import finish_stage
from kokoro.core.files import write_csv


def train(
    params: ParamsFile = None,
    overrides: Overrides = None,
    resume: Annotated[
        str | None,
        typer.Option(
            metavar="auto|PATH",
            help="Continue a run even if its settings or data differ. Short for -S train.resume.",
        ),
    ] = None,
) -> None:
    """Train the acoustic model on the stored features."""
    overrides = [*(overrides or []), *([f"train.resume={resume}"] if resume else [])]
    settings = load_params(params, overrides)
    if settings.train.processes > 1 and "WORLD_SIZE" not in os.environ:
        _become_torchrun(settings.train.processes, params, overrides)

    from kokoro.features.index import read_index

    paths = settings.paths
    index = read_index(paths.features)

    from kokoro.training.stage import train_voice

    outcome = train_voice(index, settings.model, settings.train, paths.model, paths.work)
    if outcome:
        _write_curves(paths.metrics / "train_epochs.csv", outcome.curves)
        _write_curves(paths.metrics / "train_steps.csv", outcome.steps)
        finish_stage(settings, "train", outcome.metrics, paths.model)


def _write_curves(path: Path, rows: list[dict[str, float]]) -> None:
    def cell(value: float | None) -> float | None:
        return float(f"{value:.5g}") if isinstance(value, float) else value

    columns = list(dict.fromkeys(name for row in rows for name in row))
    write_csv(path, columns, ([cell(row.get(name)) for name in columns] for row in rows))


def _become_torchrun(processes: int, params: Path | None, overrides: list[str]) -> NoReturn:
    from kokoro.core.parallel import core_count

    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, core_count() // processes)))
    launcher = ["-m", "torch.distributed.run", f"--nproc-per-node={processes}"]
    meeting = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    options = [*([f"--params={params}"] if params else []), *(f"-S{text}" for text in overrides)]
    os.execv(
        sys.executable, [sys.executable, *launcher, *meeting, "-m", "kokoro", "train", *options]
    )
