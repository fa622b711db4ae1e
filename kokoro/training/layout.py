"""Where a run's files are, for those who only read them."""

from pathlib import Path

from kokoro.core.files import work_dir

CLIP_LOSSES_NAME = "clip_losses.csv"


def live_link(work: Path) -> Path:
    """One stable path to whichever run is in progress, or was interrupted last."""
    return work_dir(work, "runs").parent / "live"


def live_run(work: Path) -> Path | None:
    link = live_link(work)
    return link if link.is_dir() else None
