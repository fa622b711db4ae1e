"""Speaking each sentence, and measuring it against its recording.

Each sentence has up to three versions of its audio, called takes: the recording, the recording
resynthesised by the vocoder, and the synthesis.
"""

import logging
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from kokoro.audio.io import Samples, read_audio
from kokoro.audio.mel import log_mel
from kokoro.audio.pitch import pitch_spread, track_pitch
from kokoro.audio.writing import write_audio
from kokoro.core.errors import AudioError, KokoroError, TextError
from kokoro.corpus.languages import token_languages
from kokoro.evaluation.excerpts import choose_excerpt
from kokoro.evaluation.results import TAKES, audio_path, save_track
from kokoro.evaluation.sentences import EvalSentence
from kokoro.evaluation.spectra import Track, distance, high_band_error
from kokoro.features.store import FeatureStore
from kokoro.recognition.error_rates import comparable
from kokoro.settings.audio import HIFIGAN_MEL, AudioSettings
from kokoro.settings.features import FeatureSettings
from kokoro.voice.options import SpeechOptions
from kokoro.voice.synthesis import Voice

log = logging.getLogger(__name__)

_LEVEL = 0.07  # every take gets this RMS, because listeners prefer the louder of two clips
_PEAK = 0.99
_FADE_SECONDS = 0.02  # at the end of an excerpt, to avoid a click


@dataclass(frozen=True)
class Renderer:
    """Writes a sentence's takes into `folder`, and returns its row of the table."""

    voice: Voice
    clips: pd.DataFrame
    store: FeatureStore
    features: FeatureSettings
    speaker: str
    """The speaker of the sentences that have no recording."""
    folder: Path
    _excerpted: set[str] = field(default_factory=set)

    def render(self, sentence: EvalSentence, name: str) -> dict[str, Any]:
        speaker = self.speaker if sentence.speaker is None else sentence.speaker
        speaker = sentence.clip["speaker"] if sentence.clip else speaker
        language = self.voice.language_for(speaker or None, sentence.language)
        started = time.perf_counter()
        try:
            speech = self.voice.synthesize(sentence.text, speaker or None, language=language)
        except TextError as error:
            raise TextError(f"{sentence.id}: {error.cause}", error.fix) from error
        compute_seconds = time.perf_counter() - started
        self._write(name, "synthesis", speech.samples)
        reference = comparable(sentence.text, language)
        row = {
            "name": name,
            "group": sentence.group,
            "id": sentence.id,
            "speaker": speaker,
            "language": language,
            "text": sentence.text,
            "reference": reference,
            "characters": max(len(reference), 1),
            "words": max(len(reference.split()), 1),
            "seconds": len(speech.samples) / speech.sample_rate,
            "compute_seconds": compute_seconds,
        }
        if sentence.clip:
            row |= self._compare(sentence.clip, name, speech.samples)
        elif sentence.group == "everyday":
            row |= self._add_excerpt(speaker, name, speech.samples)
        return row

    def _add_excerpt(self, speaker: str, name: str, synthesis: Samples) -> dict[str, Any]:
        """Use other speech of the same length in place of a recording of the sentence."""
        audio, own = self.voice.profile.audio, self.clips[self.clips["speaker"] == speaker]
        clip = choose_excerpt(own, len(synthesis) // audio.hop_length, self._excerpted)
        self._excerpted.add(clip["id"])
        if (recording := read_recording(clip, audio)) is None:
            return {}
        stored, frames = self.store.load(clip["key"]), clip["frames"]
        vocoded = self.voice.vocode(stored.mel[:frames], stored.pitch[:frames]).samples
        for take, samples in (("recording", recording - recording.mean()), ("vocoded", vocoded)):
            fade = np.arange(len(samples), 0, -1) / (_FADE_SECONDS * audio.sample_rate)
            self._write(name, take, samples * fade.clip(max=1).astype(np.float32))
        return {"excerpt_of": clip["id"], "seconds_recordings": frames / audio.frame_rate}

    def _compare(self, clip: dict[str, Any], name: str, synthesis: Samples) -> dict[str, Any]:
        audio = self.voice.profile.audio
        stored = self.store.load(clip["key"])
        recorded = Track(stored.mel, stored.pitch)
        save_track(self.folder, name, "recording", recorded)
        recording = read_recording(clip, audio)
        vocoded = self.voice.vocode(stored.mel, stored.pitch).samples
        self._write(name, "vocoded", vocoded)

        row: dict[str, Any] = {
            "seconds_recordings": clip["frames"] / audio.frame_rate,
            "pitch_spread_recordings": pitch_spread(recorded.pitch),
            "duration_mae_ms": self._duration_error(clip) * 1000 / audio.frame_rate,
        }
        if recording is not None:
            self._write(name, "recording", recording - recording.mean())
            row["high_band_db_vocoded"] = high_band_error(recording, vocoded, audio)
        # For a full-band voice, MCD uses only the bands up to 8 kHz, so that it is comparable with
        # a voice whose mel ends at 8 kHz.
        bands = HIFIGAN_MEL.n_mels if audio.starts_with(HIFIGAN_MEL) else audio.n_mels
        for take, samples in (("synthesis", synthesis), ("vocoded", vocoded)):
            # Measure the waveform and not the network's mel output, because listeners hear the
            # waveform.
            samples = np.pad(samples, (0, max(audio.n_fft - len(samples), 0)))
            track = Track(log_mel(samples, audio), track_pitch(samples, audio, self.features))
            save_track(self.folder, name, take, track)
            compared = (Track(it.mel[:, :bands], it.pitch) for it in (recorded, track))
            scores = asdict(distance(*compared)) | {"pitch_spread": pitch_spread(track.pitch)}
            row |= {column + TAKES[take]: value for column, value in scores.items()}
        return row

    def _duration_error(self, clip: dict[str, Any]) -> float:
        """The mean distance, in frames, between predicted and aligned phone durations."""
        phonemes = list(clip["phonemes"])
        speaker, languages = clip["speaker"] or None, token_languages(SimpleNamespace(**clip))
        predicted = self.voice.predict(phonemes, SpeechOptions(speaker), languages).durations
        phones = ~np.isin(phonemes, self.voice.profile.pauses)
        return float(np.abs(predicted - np.asarray(clip["durations"]))[phones].mean())

    def _write(self, name: str, take: str, samples: Samples) -> None:
        if not len(samples) or not np.isfinite(samples).all():
            raise KokoroError(
                f"The voice gave no usable sound for {name}: its weights are damaged.",
                "Run `kokoro analyze` to see what went wrong in training.",
            )
        level, peak = float(np.sqrt(np.mean(samples**2))), float(np.abs(samples).max())
        gain = min(_LEVEL / level, _PEAK / peak) if level else 1.0
        rate = self.voice.profile.audio.sample_rate
        write_audio(audio_path(self.folder, name, take), samples * gain, rate)


def read_recording(clip: dict[str, Any], audio: AudioSettings) -> Samples | None:
    """Read the part of a clip that its features cover. If that fails, warn and return None."""
    try:
        samples, rate = read_audio(Path(clip["audio"]), audio.sample_rate)
    except AudioError as error:
        log.warning("%s That recording is not scored.", error.cause)
        return None
    start = round(clip["offset"] * rate)
    samples = samples[start : start + clip["frames"] * audio.hop_length]
    if len(samples) < audio.hop_length or not np.isfinite(samples).all():
        log.warning("%s has changed since feature extraction; not scored.", clip["audio"])
        return None
    return samples
