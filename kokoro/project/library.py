"""Fingerprints of the installed library, for a project that doesn't hold its source.

In this repository a stage depends on the packages that it uses. Elsewhere it depends on a file of
their hashes, which DVC refreshes before every run. An upgrade then reruns only what it affects,
and the same release on another machine reruns nothing.
"""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from kokoro.core.files import write_text
from kokoro.core.hashing import hash_file, hash_values

PIPELINES = ("dvc.yaml", "stages/dvc.yaml")
FOLDER = Path("stages/fingerprints")

_INSTALLED = Path(__file__).parents[2]


def template(name: str) -> str:
    # Under its own name, DVC would take a template for a pipeline.
    return (Path(__file__).with_name("templates") / f"{name}.template").read_text("utf-8")


def library_deps(stage: dict[str, Any]) -> list[str]:
    return [dep for dep in stage["deps"] if dep.startswith("kokoro/")]


def fingerprint_path(stage: str) -> Path:
    return FOLDER / f"{stage}.txt"


def write_fingerprints(project: Path) -> None:
    for pipeline in PIPELINES:
        for name, stage in YAML(typ="safe").load(template(pipeline))["stages"].items():
            lines = (f"{_hash_source(_INSTALLED / dep)}  {dep}\n" for dep in library_deps(stage))
            write_text(project / fingerprint_path(name), "".join(lines))


def _hash_source(path: Path) -> str:
    if path.is_file():
        return hash_file(path)
    files = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
    sources = (f for f in files if "__pycache__" not in f.parts and not f.name.startswith("."))
    return hash_values({file.as_posix(): hash_file(path / file) for file in sources})
