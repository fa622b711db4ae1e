"""`kokoro analyze`, and the script that only prints its report."""

from pathlib import Path
from typing import Annotated

import typer

from kokoro.cli.params import Overrides, ParamsFile, load_params
from kokoro.cli.terminal import finish_stage

_MODEL_HELP = "Folder of a finished or a running run."


def analyze(
    params: ParamsFile = None,
    overrides: Overrides = None,
    model: Annotated[
        Path | None,
        typer.Option(
            *("--model", "-m"),
            metavar="DIR",
            help=_MODEL_HELP,
            show_default="paths.model, else the run in progress",
        ),
    ] = None,
) -> None:
    """Check how training went, say what to change, and write a page to read and listen to."""
    settings = load_params(params, overrides)

    from kokoro.analysis.stage import write_report

    report = write_report(settings, model)
    typer.echo(report.text, nl=False)
    finish_stage(settings, "analyze", report.findings.metrics, *report.files)


def print_report(
    model: Annotated[Path, typer.Option("--model", "-m", metavar="DIR", help=_MODEL_HELP)] = Path(
        "my_model"
    ),
    params: ParamsFile = None,
    overrides: Overrides = None,
) -> None:
    """Print the training report of a model folder. Nothing is written."""
    settings = load_params(params, overrides)

    from kokoro.analysis.findings import investigate
    from kokoro.analysis.text import report_text

    typer.echo(report_text(investigate(model, settings)), nl=False)
