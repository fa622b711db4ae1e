"""Which stages an edit to the library reruns."""

import pytest

from kokoro.core.sources import LIBRARY
from kokoro.project.fingerprints import FINGERPRINTED, stage_files

TRAINING = {"train", "vocoder"}


@pytest.mark.parametrize(
    ("edited", "rerun"),
    [
        ("settings/analyze.py", "analyze"),
        ("core/templates/style.css", "analyze"),
        ("settings/evaluate.py", "evaluate analyze"),
        ("evaluation/hard_sentences.tsv", "evaluate"),
        ("training/vocoder/task.py", "vocoder"),
        ("models/vocoder/starter.pth", "vocoder evaluate"),
        ("training/acoustic/losses.py", "train"),
        ("training/loop.py", "train vocoder"),
        ("__init__.py", ""),
        ("cli/synthesize.py", ""),
        ("cli/support/terminal.py", ""),
    ],
)
def test_an_edit_reaches_only_the_stages_that_use_it(edited, rerun):
    assert (LIBRARY / edited).is_file()
    assert {it for it in FINGERPRINTED if LIBRARY / edited in stage_files(it)} == set(rerun.split())


@pytest.mark.parametrize(
    "package", ["text", "documents", "corpus", "alignment", "cli", "report", "server", "reading"]
)
def test_no_edit_to_these_packages_retrains(package):
    assert (LIBRARY / package).is_dir()
    files = set().union(*map(stage_files, TRAINING))
    assert not [file for file in files if file.is_relative_to(LIBRARY / package)]


def test_each_network_depends_on_its_own_code_and_not_on_the_others():
    assert LIBRARY / "models/acoustic/model.py" in stage_files("train") - stage_files("vocoder")
    assert not any(file.is_relative_to(LIBRARY / "models/vocoder") for file in stage_files("train"))
