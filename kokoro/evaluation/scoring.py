"""Scoring the takes with the recogniser and the MOS predictors. Results are cached by audio."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

from kokoro.core.caches import Results
from kokoro.core.errors import KokoroError, require_extra
from kokoro.core.hashing import hash_file, hash_values
from kokoro.core.progress import progress
from kokoro.evaluation.distill_mos import DistillMos
from kokoro.evaluation.dnsmos import Dnsmos
from kokoro.evaluation.results import TAKES, audio_path
from kokoro.recognition.error_rates import comparable, count_errors
from kokoro.recognition.whisper import Recognizer
from kokoro.settings.evaluate import EvaluateSettings

log = logging.getLogger(__name__)

SentenceScores = dict[str, Any]

# Only this many everyday sentences are transcribed, because Whisper is much slower than the other
# scorers.
_EVERYDAY_TRANSCRIBED = 8


class Scorer(Protocol):
    @property
    def identity(self) -> str:
        """A cache key that changes whenever the same audio would get a different result."""

    def __call__(self, files: Sequence[Path]) -> Iterator[tuple[Path, Any]]:
        """Yield each file with its result, in any order."""


def add_transcripts(
    rows: list[SentenceScores], folder: Path, settings: EvaluateSettings, cache: Results
) -> None:
    if settings.recognizer is None or not _installed("CER and WER", "transformers"):
        return
    takes = [take for take in TAKES if take != "vocoded" or settings.transcribe_vocoded]
    whisper = Recognizer(settings.recognizer, settings.recognizer_batch, settings.device)
    for language in dict.fromkeys(row["language"] for row in rows):
        own = [row for row in rows if row["language"] == language]
        everyday = [row for row in own if row["group"] == "everyday"]
        files = take_files([row for row in own if row["group"] != "everyday"], takes, folder)
        # Only the synthesis of an everyday sentence is transcribed, because its other takes are
        # excerpts with different words.
        files |= take_files(everyday[:_EVERYDAY_TRANSCRIBED], ["synthesis"], folder)
        try:
            texts = cached_scores(whisper.in_language(language), list(files), cache, "Transcribing")
        except KokoroError as error:
            warn_missing("CER and WER", error)
            continue
        for file, text in texts.items():
            row, ending = files[file]
            heard = comparable(text, language)
            errors = count_errors(row["reference"], heard)
            row[f"transcript{ending}"] = text
            row[f"heard{ending}"] = heard
            row[f"character_errors{ending}"] = errors.characters
            row[f"word_errors{ending}"] = errors.words


def add_dnsmos(rows: list[SentenceScores], folder: Path, cache: Results) -> None:
    if not _installed("The DNSMOS scores", "onnxruntime", "speechmos"):
        return
    for row, ending, scores in _rate(Dnsmos(), "DNSMOS", rows, folder, cache):
        row.update({f"dnsmos_{scale}{ending}": value for scale, value in scores.items()})


def add_distill_mos(rows: list[SentenceScores], folder: Path, cache: Results) -> None:
    if not _installed("The Distill-MOS scores", "distillmos", "xls_r_sqa"):
        return
    for row, ending, score in _rate(DistillMos(), "Distill-MOS", rows, folder, cache):
        row[f"distill_mos{ending}"] = score


def cached_scores(scorer: Scorer, files: list[Path], cache: Results, title: str) -> dict[Path, Any]:
    """Return each file's result. The scorer gets only the files that are not in the cache."""
    identity = scorer.identity
    keys = {file: hash_values(identity, hash_file(file)) for file in files}
    if missing := [file for file in files if keys[file] not in cache]:
        with progress(title, len(missing)) as advance:
            for file, result in scorer(missing):
                cache[keys[file]] = result
                advance()
    return {file: cache[key] for file, key in keys.items()}


def _rate(
    judge: Scorer, name: str, rows: list[SentenceScores], folder: Path, cache: Results
) -> Iterator[tuple[SentenceScores, str, Any]]:
    """Yield each rated take's row, the suffix of its columns, and its rating."""
    files = take_files(rated(rows), list(TAKES), folder)
    for file, rating in cached_scores(judge, list(files), cache, f"Rating with {name}").items():
        yield *files[file], rating


def _installed(figures: str, *modules: str) -> bool:
    try:
        require_extra("scores", *modules)
    except KokoroError as error:
        warn_missing(figures, error)
        return False
    return True


def warn_missing(figures: str, error: KokoroError) -> None:
    log.warning(
        "%s are missing. %s\n%s; then `dvc repro`.",
        *(figures, error.cause, error.fix.rstrip(".")),
    )


def rated(rows: list[SentenceScores]) -> list[SentenceScores]:
    """The sentences whose sound is rated. The hard sentences test only intelligibility."""
    return [row for row in rows if row["group"] != "hard"]


def take_files(
    rows: list[SentenceScores], takes: list[str], folder: Path
) -> dict[Path, tuple[SentenceScores, str]]:
    """The takes that exist, each with its row and the suffix of its columns."""
    return {
        file: (row, TAKES[take])
        for row in rows
        for take in takes
        if (file := audio_path(folder, row["name"], take)).exists()
    }
