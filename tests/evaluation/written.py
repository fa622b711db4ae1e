"""Evaluations with chosen scores."""

import numpy as np
import pandas as pd

from kokoro.audio.writing import write_audio
from kokoro.evaluation.results import TAKES, Evaluation, audio_path, publish, save_track
from kokoro.evaluation.spectra import Track

DETAILS = {"split": "test", "recognizer": "a", "vocoder": "pulse", "audio": {}, "voice_hash": ""}


def scored(count=20, folder=None, details=None, **columns):
    """An evaluation of `count` sentences of 100 characters; `columns` add or replace scores."""
    table = {
        "name": [f"corpus_{n + 1:03d}" for n in range(count)],
        "id": [f"clip{n}" for n in range(count)],
        "text": [f"Фраза {n}" for n in range(count)],
        "group": "corpus",
        "reference": "раз два три",
        "characters": 100,
        "words": 10,
        "seconds": 1.0,
        "compute_seconds": 0.1,
        "seconds_recordings": 1.0,
    }
    return Evaluation(folder, pd.DataFrame(table | columns), DETAILS | (details or {}))


def write_evaluation(folder, count=2, details=None, **columns):
    """The same on disk, with half a second of a tone for each take."""
    draft = scored(count, folder.with_name("draft"), details, **columns)
    tone = (0.3 * np.sin(np.arange(8000) / 10)).astype(np.float32)
    track = Track(np.linspace(-9, 0, 40 * 80).reshape(40, 80), np.full(40, 120.0))
    for name in draft.sentences["name"]:
        for take in TAKES:
            write_audio(audio_path(draft.folder, name, take), tone, 16000)
            save_track(draft.folder, name, take, track)
    return publish(draft, folder)
