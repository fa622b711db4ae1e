"""The real pipeline under real DVC, in a repository of its own."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from ruamel.yaml import YAML

from kokoro.cli.params import set_key
from kokoro.cli.settings import default_params
from tests.support import ROOT

STAGES = ["validate_corpus", "mfa_align", "extract_features", "train", "evaluate", "analyze"]
PROMISED_METRICS = {
    "validate_corpus": "accepted rejected hours",
    "mfa_align": "backend aligned failed",
    "extract_features": "utterances frames",
    "train": "val_mel_loss steps consumed_samples frames_per_second world_size",
    "evaluate": "cer wer cer_recordings mcd f0_rmse_cents dnsmos_p808 dnsmos_ovrl",
    "analyze": "pass warn fail",
}
QUICK = {
    "align.backend": "builtin",
    "model.preset": "tiny",
    "train.epochs": 1,
    "evaluate.max_sentences": 1,
    "evaluate.recognizer": None,
    "evaluate.dnsmos": False,
    "evaluate.hard_sentences": False,
    "analyze.suspects": 1,
    "jobs": 1,
}


class Project:
    def __init__(self, folder, corpus):
        self.folder = folder
        for name in ("kokoro", "stages"):
            shutil.copytree(ROOT / name, folder / name)
        for name in (
            "dvc.yaml",
            "data/dvc.yaml",
            "data/.gitignore",
            ".gitignore",
            ".dvcignore",
            ".dvc/.gitignore",
        ):
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
        (folder / ".dvc" / "config").write_text("[core]\nanalytics = false\ncheck_update = false\n")
        (folder / "lexicon.txt").touch()
        (folder / "exclude.txt").touch()
        params = YAML().load(default_params())
        for key, value in {**QUICK, "corpus.dir": str(corpus)}.items():
            set_key(params, key, value)
        YAML().dump(params, folder / "params.yaml")
        self.run("git", "init")
        self.run("git", "config", "user.name", "Test")
        self.run("git", "config", "user.email", "test@example.com")
        self.commit()

    def run(self, *command):
        environment = {
            **os.environ,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "DVC_SITE_CACHE_DIR": str(self.folder.parent / "site-cache"),
        }
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--no-gpg-sign", "--message", "A step")

    def feature_files(self):
        return {path.name for path in (self.folder / "data" / "features").glob("*.npz")}


def stages_run(output):
    return re.findall(r"Running stage '(\w+)'", output)


def test_repro_experiments_and_diffs(small_corpus, tmp_path):
    corpus = shutil.copytree(small_corpus, tmp_path / "мои записи")
    project = Project(tmp_path / "project", corpus)
    folder = project.folder

    assert stages_run(project.run("dvc", "repro")) == STAGES
    for stage, names in PROMISED_METRICS.items():
        assert (
            set(names.split())
            <= json.loads((folder / "metrics" / f"{stage}.json").read_text()).keys()
        )
    assert (folder / "models" / "kokoro_russian" / "kokoro_russian_final.pth").is_file()
    assert "<audio" in (folder / "reports" / "report.html").read_text("utf-8")
    assert stages_run(project.run("dvc", "repro")) == []
    project.commit()
    assert not re.search(
        r"\.(npz|pth|wav|html|parquet)$", project.run("git", "ls-files", ":!kokoro"), re.M
    )

    # Experiments in copies of the project, then in the workspace.
    project.run("dvc", "exp", "run", "--queue", "--name", "queued", "-S", "train.lr=2e-4")
    assert stages_run(project.run("dvc", "exp", "run", "--run-all")) == STAGES[3:]
    temporary = project.run("dvc", "exp", "run", "--temp", "--name", "apart", "-S", "train.lr=1e-4")
    assert stages_run(temporary) == STAGES[3:]
    assert stages_run(project.run("dvc", "exp", "run", "-S", "train.lr=5e-5")) == STAGES[3:]

    loss = json.loads(project.run("dvc", "metrics", "diff", "--json"))["metrics/train.json"][
        "val_mel_loss"
    ]
    assert loss["new"] > loss["old"]  # at a twentieth of the rate, it learns less
    table = project.run("dvc", "exp", "show", "--csv")
    assert all(text in table for text in ("queued", "0.0002", "apart", "0.0001", "5e-05"))
    project.run("dvc", "plots", "diff")
    page = (folder / "dvc_plots" / "index.html").read_text("utf-8")
    assert all(text in page for text in ("val_mel_loss", "grad_norm", '"HEAD"', '"workspace"'))

    # One changed clip recomputes one feature file, though DVC clears a stage's outputs.
    before = project.feature_files()
    clip = min((corpus / "wavs").iterdir())
    clip.write_bytes(clip.read_bytes()[:-2] + b"\x01\x02")
    assert "1 computed, 39 reused" in project.run("dvc", "repro", "extract_features")
    assert len(project.feature_files() ^ before) == 2
