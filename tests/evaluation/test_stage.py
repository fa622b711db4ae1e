"""The whole stage, with real speech, Whisper and both judges of sound."""

import json
import os
import shutil
import socket
import sys
from pathlib import Path

import huggingface_hub
import pytest

from kokoro.cli.stages.evaluate import evaluate
from kokoro.core.caches import open_cache
from kokoro.core.errors import KokoroError, TextError
from kokoro.evaluation import distill_mos, dnsmos, stage
from kokoro.evaluation.results import read_evaluation
from kokoro.evaluation.scoring import cached_scores
from kokoro.evaluation.sentences import everyday_sentences
from kokoro.features.index import read_index, write_index
from kokoro.recognition import whisper
from kokoro.recognition.speaker_encoder import SpeakerEncoder
from kokoro.settings.audio import AudioSettings
from kokoro.voice.synthesis import Voice
from tests.evaluation.project import front_end
from tests.support import unavailable

WHISPER = "openai/whisper-tiny"
QUICK = ("recognizer=null", "dnsmos=false", "speaker_similarity=false")


@pytest.fixture
def run(project, tmp_path, monkeypatch):
    """Evaluate a copy of the project with some settings, and return the metrics."""
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "project"))
    monkeypatch.setattr(Voice, "front_end", front_end())  # loaded once for all tests

    def run(*settings):
        evaluate(overrides=[f"evaluate.{text}" for text in ("hard_sentences=false", *settings)])
        return json.loads((tmp_path / "project/metrics/evaluate.json").read_text())

    return run


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "project/reports/evaluation"


def change_index(**changes):
    index = read_index(Path("data/features"))
    profile = index.profile.model_copy(update=changes.pop("profile", {}))
    write_index(index.folder, index.clips.assign(**changes), profile)


@pytest.mark.slow
def test_recordings_beat_an_untrained_voice_and_are_scored_once(run, monkeypatch):
    metrics = run(f"recognizer={WHISPER}")
    if metrics["cer"] is None:
        unavailable(f"{WHISPER} can't be fetched")
    assert metrics["cer_recordings"] < 0.3 < 0.6 < metrics["cer"]
    assert metrics["wer_recordings"] < metrics["wer"]
    for scale in ("distill_mos", "dnsmos_p808", "dnsmos_ovrl"):
        assert (
            metrics[scale] < 2.8 < min(metrics[f"{scale}_recordings"], metrics[f"{scale}_vocoded"])
        )
    likeness = [metrics[f"speaker_similarity{take}"] for take in ("", "_vocoded", "_recordings")]
    assert likeness[0] < 0.7 < 0.8 < min(likeness[1:]) < 0.99
    assert metrics["mcd_vocoded"] < 2 < 5 < metrics["mcd"]
    assert metrics["duration_mae_ms"] > 0
    assert metrics["pitch_spread_ratio_vocoded"] == pytest.approx(1, abs=0.05)

    for scorer in (whisper.Recognizer, dnsmos.Dnsmos, distill_mos.DistillMos, SpeakerEncoder):
        monkeypatch.setattr(scorer, "__call__", lambda *_: pytest.fail("scored again"))
    again = run(f"recognizer={WHISPER}")
    assert again | {"times_real_time": 0} == metrics | {"times_real_time": 0}


@pytest.mark.parametrize(
    ("settings", "judges"),
    [
        ((), ["dnsmos", "distill_mos"]),
        (("dnsmos=false",), []),
        (("distill_mos=false",), ["dnsmos"]),
        (("dnsmos=false", "distill_mos=true"), ["distill_mos"]),
    ],
)
def test_distill_mos_follows_dnsmos_unless_it_is_set(run, monkeypatch, settings, judges):
    asked = []
    for name in ("dnsmos", "distill_mos"):
        monkeypatch.setattr(stage, f"add_{name}", lambda *_, name=name: asked.append(name))
    metrics = run("recognizer=null", "speaker_similarity=false", *settings)
    assert asked == judges
    assert metrics["distill_mos"] is metrics["distill_mos_vocoded"] is None


def test_an_unreachable_hub_leaves_only_the_error_rates_missing(run, monkeypatch, caplog):
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise ConnectionRefusedError("no network")

    monkeypatch.setattr(socket, "create_connection", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    huggingface_hub.close_session()  # an open connection would get past the refusal
    metrics = run(f"recognizer={WHISPER}", "dnsmos=false")
    assert [metrics[name] for name in ("cer", "wer", "cer_recordings")] == [None] * 3
    assert metrics["mcd"] > 0
    assert f"{WHISPER} can't be loaded" in caplog.text
    assert len(attempts) <= 2  # no retries: ours, and one that the hub library makes for itself


def test_everyday_sentences_are_compared_with_recordings_of_their_length(run, folder, monkeypatch):
    short = everyday_sentences()[:2]
    monkeypatch.setattr("kokoro.evaluation.sentences.everyday_sentences", lambda: short)
    metrics = run(*QUICK, "speaker_similarity=true", "everyday_sentences=true")
    rows = read_evaluation(folder).group("everyday")
    assert rows["excerpt_of"].nunique() == 2
    assert list(rows["seconds_recordings"]) == pytest.approx(list(rows["seconds"]), abs=0.4)
    similarity = [metrics[f"everyday_speaker_similarity{take}"] for take in ("", "_recordings")]
    assert similarity[0] < similarity[1] < 0.99


def test_a_second_run_removes_only_its_own_files(run, folder, tmp_path):
    (tmp_path / "mine.txt").write_text("Да.\n", "utf-8")
    assert "own_cer" in run(*QUICK, f"own_sentences={tmp_path / 'mine.txt'}")
    assert (folder / "audio/own_001_synthesis.wav").exists()
    (folder / "audio/favourite.wav").touch()
    run(*QUICK)
    assert sorted(path.name for path in (folder / "audio").iterdir()) == [
        *(f"corpus_001_{take}.wav" for take in ("recording", "synthesis", "vocoded")),
        "favourite.wav",
    ]

    (tmp_path / "mine.txt").write_text("Да.\n?!\n", "utf-8")
    with pytest.raises(TextError, match=r"mine\.txt, line 2"):
        run(*QUICK, f"own_sentences={tmp_path / 'mine.txt'}")
    assert len(read_evaluation(folder).sentences) == 1
    assert not list(Path(".kokoro").rglob("*.wav"))


@pytest.mark.parametrize("blocked", ["reports", "reports/evaluation/tracks", "metrics"])
def test_an_output_that_cannot_be_written_is_refused_before_any_work(run, monkeypatch, blocked):
    Path(blocked).parent.mkdir(parents=True, exist_ok=True)
    Path(blocked).touch()
    monkeypatch.setattr(Voice, "load", lambda *_: pytest.fail("work began"))
    with pytest.raises(KokoroError, match=f"{blocked} is not a folder"):
        run(*QUICK)


def test_features_are_enough_without_the_recordings(run, folder, caplog):
    change_index(audio="gone.wav")
    metrics = run(*QUICK, "speaker_similarity=true")
    assert metrics["mcd"] > 0
    assert metrics["speaker_similarity"] is None
    assert "gone.wav" in caplog.text
    assert "no other recording of the speaker" in caplog.text
    assert not list(folder.glob("audio/*recording*"))


def test_a_voice_with_nothing_held_out_is_scored_on_its_clips_and_on_new_text(run, tmp_path):
    change_index(split="train")
    (tmp_path / "mine.txt").write_text("Да.\n", "utf-8")
    metrics = run(*QUICK, "speaker_similarity=true", f"own_sentences={tmp_path / 'mine.txt'}")
    assert (metrics["split"], metrics["sentences"]) == ("train", 2)
    # Each of the two is compared with the other alone, and so falls short of 1.
    assert metrics["own_speaker_similarity"] < 0.8 < metrics["speaker_similarity_recordings"] < 0.99
    assert metrics["speaker_similarity_low"] is None


def test_without_the_speaker_model_only_its_figures_are_missing(run, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "resemblyzer", None)
    monkeypatch.setenv("KOKORO_CACHE", "empty-cache")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.delenv("PIP_FIND_LINKS", raising=False)
    metrics = run(*QUICK, "speaker_similarity=true")
    assert metrics["speaker_similarity"] is metrics["speaker_similarity_recordings"] is None
    assert "pip can't download the speaker encoder" in caplog.text


def test_features_of_another_mel_are_refused(run):
    change_index(profile={"audio": AudioSettings(hop_length=128)})
    with pytest.raises(KokoroError, match=r"hop_length=256.*128"):
        run(*QUICK)


def test_a_scorer_gets_each_file_only_once(tmp_path):
    asked = []

    class Scorer:
        identity = "one"

        def __call__(self, files):
            asked.extend(files)
            return ((file, file.read_text()) for file in files)

    a, b, scorer, cache = tmp_path / "a", tmp_path / "b", Scorer(), open_cache(tmp_path / "cache")
    for file in (a, b):
        file.write_text(file.name)
    cached_scores(scorer, [a], cache, "")
    assert cached_scores(scorer, [a, b], cache, "") == {a: "a", b: "b"}
    scorer.identity = "another"
    cached_scores(scorer, [a], cache, "")
    assert asked == [a, b, a]
