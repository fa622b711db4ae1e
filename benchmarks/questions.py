"""Whether yes/no questions sound different from their statements, measured with Praat.

Each line of questions.tsv is spoken both ways, and the peak of the word labelled as its focus is
compared. The rules never see the label. The short pairs are also rated with Distill-MOS.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import parselmouth

from kokoro import Speech, Voice
from kokoro.audio.io import resample
from kokoro.evaluation.distill_mos import RATE, DistillMos
from kokoro.recognition.error_rates import comparable, count_errors
from kokoro.recognition.whisper import Recognizer

TARGET_SEMITONES, TARGET_SHARE = 3, 0.9
SHORT_WORDS, TARGET_LOSS = 4, 0.1


def peak(speech: Speech, word: str, usual_hertz: float) -> float:
    """The word's highest pitch that lasts 30 ms, in semitones from the usual; NaN if unvoiced."""
    timed = next(each for each in speech.words if each.text.lower() == word.lower())
    sound = parselmouth.Sound(speech.samples.astype(np.float64), speech.sample_rate)
    pitch = sound.to_pitch_ac(0.01, pitch_floor=usual_hertz / 2.2, pitch_ceiling=usual_hertz * 2.8)
    inside = (timed.start <= pitch.xs()) & (pitch.xs() <= timed.end)
    hertz = pitch.selected_array["frequency"][inside]
    held = np.lib.stride_tricks.sliding_window_view(np.pad(hertz, 1), 3).min(axis=1).max()
    return float(12 * np.log2(held / usual_hertz)) if held else float("nan")


def error_rate(recognizer: Recognizer, takes: list[tuple[str, Speech]]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        said = {}
        for number, (text, speech) in enumerate(takes):
            speech.save(path := Path(folder) / f"{number}.wav")
            said[path] = comparable(text.replace("*", ""))
        heard = dict(recognizer(list(said)))
    errors = sum(count_errors(said[path], comparable(heard[path])).characters for path in said)
    return errors / sum(map(len, said.values()))


def short_rating(takes: list[tuple[str, Speech]]) -> float:
    """The mean Distill-MOS of the short sentences."""
    judge = DistillMos()
    short = [speech for text, speech in takes if len(text.split()) <= SHORT_WORDS]
    return float(np.mean([judge.score(resample(it.samples, it.sample_rate, RATE)) for it in short]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=Path("models/kokoro_russian"))
    parser.add_argument("--sentences", type=Path, default=Path(__file__).with_suffix(".tsv"))
    parser.add_argument("--pairs", type=int, help="use only this many, spread over the file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cer", action="store_true", help="also transcribe both, with Whisper")
    options = parser.parse_args()
    lines = options.sentences.read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    rows = rows[:: max(1, len(rows) // (options.pairs or len(rows)))][: options.pairs]
    voice = Voice.load(options.model)
    usual = float(np.exp(voice.profile.statistics.log_pitch[voice.speakers[0]].mean))

    takes: dict[str, list[tuple[str, Speech]]] = {"questions": [], "statements": []}
    rises = []
    for *texts, focus in rows:
        pair = [voice.synthesize(text, seed=options.seed) for text in texts]
        for kept, text, speech in zip(takes.values(), texts, pair, strict=True):
            kept.append((text, speech))
        asked, stated = (peak(speech, focus, usual) for speech in pair)
        rises.append(asked - stated)
        if not rises[-1] >= TARGET_SEMITONES:
            print(f"missed: {texts[0]}  «{focus}» at {asked:+.1f}, against {stated:+.1f} semitones")
    passed = sum(rise >= TARGET_SEMITONES for rise in rises)
    print(
        f"{passed} of {len(rows)} ({passed / len(rows):.0%}) peak at least {TARGET_SEMITONES} "
        f"semitones higher (target: {TARGET_SHARE:.0%}); median {np.nanmedian(rises):.1f}"
    )
    asked, stated = map(short_rating, takes.values())
    print(
        f"Distill-MOS of the short questions: {asked:.2f}, and of their statements: {stated:.2f} "
        f"(target: within {TARGET_LOSS})"
    )
    if options.cer:
        recognizer = Recognizer("openai/whisper-small")
        for name, spoken in takes.items():
            print(f"CER of the {name}: {error_rate(recognizer, spoken):.1%}")


if __name__ == "__main__":
    main()
