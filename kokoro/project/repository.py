"""The git and DVC repositories around a project."""

import logging
import shutil
import subprocess
import sys
from pathlib import Path

from kokoro.core.errors import KokoroError

log = logging.getLogger(__name__)

_STAND_IN = ("-c", "user.name=kokoro init", "-c", "user.email=kokoro@localhost")


def require_git() -> None:
    if shutil.which("git") is None:
        raise KokoroError("git is not installed, and DVC needs it.", "Install git.")


class Repository:
    """Joins the git repository that `folder` is in, or starts one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        ignored = self._run("git", "check-ignore", "dvc.yaml", check=False)
        if ignored or not self._run("git", "rev-parse", "--git-dir", check=False):
            self._run("git", "init")  # DVC doesn't see a pipeline that git ignores

    def set_up_dvc(self) -> list[str]:
        """Returns the files that this made."""
        if (self.folder / ".dvc" / "config").exists():
            return []
        is_below_the_top = bool(self._run("git", "rev-parse", "--show-prefix"))
        self._run(sys.executable, "-m", "dvc", "init", *["--subdir"] * is_below_the_top)
        self._run(sys.executable, "-m", "dvc", "config", "core.analytics", "false")
        return [".dvc/config", ".dvc/.gitignore"]

    def is_edited(self, path: str) -> bool:
        return bool(self._run("git", "status", "--porcelain", "--", path))

    def commit(self, paths: list[str], message: str) -> None:
        """Commit these paths alone, and leave whatever else is staged as it is."""
        self._run("git", "add", "--force", "--", *paths)
        if not self._run("git", "diff", "--cached", "--name-only", "--", *paths):
            return
        known = self._run("git", "var", "GIT_COMMITTER_IDENT", check=False)
        if not known:
            log.warning("git doesn't know you. `dvc exp run` needs its user.name and user.email.")
        identity = () if known else _STAND_IN
        self._run("git", *identity, "commit", "--message", message, "--only", "--", *paths)

    def _run(self, *command: str, check: bool = True) -> str:
        result = subprocess.run(
            command, cwd=self.folder, capture_output=True, encoding="utf-8", errors="replace"
        )
        if result.returncode and check:
            raise KokoroError(
                f"`{' '.join(command[:5])}` failed in {self.folder}: {result.stderr.strip()}",
                "Mend that, and run `kokoro init` again.",
            )
        return "" if result.returncode else result.stdout.strip()
