"""Speaker similarity: how much each take sounds like other recordings of its speaker."""

import logging
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from kokoro.audio.io import Samples
from kokoro.audio.writing import write_audio
from kokoro.core.caches import Results
from kokoro.core.errors import KokoroError
from kokoro.core.hashing import hash_values
from kokoro.evaluation.rendering import read_recording
from kokoro.evaluation.results import TAKES
from kokoro.evaluation.scoring import (
    SentenceScores,
    cached_scores,
    rated,
    take_files,
    warn_missing,
)
from kokoro.features.index import FeatureIndex
from kokoro.recognition.speaker_encoder import SpeakerEncoder, similarity
from kokoro.recognition.speaker_weights import weights_file

log = logging.getLogger(__name__)

_REFERENCE_CLIPS = 16
# The vector of a clip shorter than this depends on its words as much as on its speaker.
_ENOUGH_SECONDS = 1.6


def add_similarity(
    rows: list[SentenceScores], folder: Path, index: FeatureIndex, cache: Results
) -> None:
    """Score each take by the cosine between its vector and the mean vector of its speaker.

    The mean covers some of the speaker's recordings, but not the sentence's own recording. So the
    recording is measured in the same way as the synthesis, and its score shows the best that a
    voice can reach.
    """
    try:
        weights_file()
    except KokoroError as error:
        warn_missing("The speaker similarities", error)
        return
    takes = take_files(rated(rows), list(TAKES), folder)
    references: dict[Path, dict[str, Any]] = {}
    for speaker in dict.fromkeys(row["speaker"] for row, _ in takes.values()):
        for clip, samples in _references(index, speaker, {row["id"] for row in rows}):
            file = folder / "references" / f"{len(references)}.wav"
            write_audio(file, samples, index.profile.audio.sample_rate)
            references[file] = clip
    vectors = cached_scores(SpeakerEncoder(), [*references, *takes], cache, "Comparing voices")
    alone = set()
    for file, (row, ending) in takes.items():
        others = [
            vectors[reference]
            for reference, clip in references.items()
            if clip["speaker"] == row["speaker"] and clip["id"] != row.get("excerpt_of", row["id"])
        ]
        if others:
            row[f"speaker_similarity{ending}"] = similarity(vectors[file], others)
        else:
            alone.add(row["id"])
    if alone:
        log.warning(
            "Speaker similarity is missing for %s: there is no other recording of the speaker.",
            ", ".join(sorted(alone)),
        )


def _references(
    index: FeatureIndex, speaker: str, spoken: set[str]
) -> Iterator[tuple[dict[str, Any], Samples]]:
    """Choose the speaker's clips by a hash. Suspect, short and evaluated clips come last."""
    enough = _ENOUGH_SECONDS * index.profile.audio.frame_rate

    def rank(clip: dict[str, Any]) -> tuple[bool, bool, bool, str]:
        brief, tested = clip["frames"] < enough, clip["id"] in spoken
        return clip["suspect"], brief, tested, hash_values("likeness", clip["id"])

    clips = index.clips[index.clips["speaker"] == speaker].to_dict("records")
    clips.sort(key=rank)
    for clip in islice((c for c in clips if Path(c["audio"]).is_file()), _REFERENCE_CLIPS):
        samples = read_recording(clip, index.profile.audio)
        if samples is not None:
            yield clip, samples - samples.mean()
