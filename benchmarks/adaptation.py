"""How good a voice is when a new project learns it from a few minutes of speech.

The speaker is the woman of Debian's asterisk-core-sounds-ru and asterisk-core-sounds-ru-g722. The
voice speaks 40 ordinary sentences, which a language model wrote and nothing was tuned on. It is
compared with her longer recordings that are not in the corpus.
"""

import argparse
import gzip
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.measure import row, run_measured
from kokoro import Voice
from kokoro.audio.io import read_audio
from kokoro.audio.writing import write_audio
from kokoro.core.hashing import hash_values
from kokoro.corpus.readers.asterisk import read_prompts
from kokoro.corpus.rows import CorpusFindings
from kokoro.evaluation.distill_mos import DistillMos
from kokoro.evaluation.dnsmos import Dnsmos
from kokoro.recognition.error_rates import comparable, count_errors
from kokoro.recognition.speaker_encoder import SpeakerEncoder, similarity
from kokoro.recognition.whisper import Recognizer

SOUNDS = Path("/usr/share/asterisk/sounds/ru_RU_f_IvrvoiceRU")
TEXTS = Path("/usr/share/doc/asterisk-core-sounds-ru/core-sounds-ru.txt.gz")
SENTENCES = Path(__file__).with_name("adaptation_sentences.txt")
REFERENCES, REFERENCE_SECONDS = 24, (3, 7.5)
# By minutes of speech: the limits on the loss of Distill-MOS, the CER and the loss of similarity.
TARGETS = {10: (0.15, 0.02, 0.03), 2: (0.30, 0.03, 0.05)}


def write_corpus(folder: Path, minutes: float) -> dict[Path, str]:
    """Write `folder`/corpus. Return longer recordings that are not in it, with their texts."""
    lines = gzip.decompress(TEXTS.read_bytes()).decode("utf-8-sig").splitlines()
    prompts = sorted(
        read_prompts(TEXTS, lines, CorpusFindings()), key=lambda it: hash_values(it.id)
    )
    references: dict[Path, str] = {}
    rows, left = [], 60 * minutes
    for prompt in prompts:
        source = SOUNDS / f"{prompt.id}.g722"
        if not source.is_file() or not source.stat().st_size:
            continue
        samples, rate = read_audio(source)
        name, seconds = prompt.id.replace("/", "-"), len(samples) / rate
        if len(references) < REFERENCES and REFERENCE_SECONDS[0] < seconds < REFERENCE_SECONDS[1]:
            file = folder / "recordings" / f"{name}.wav"
            write_audio(file, samples, rate)
            references[file] = prompt.text
        elif seconds <= left:
            write_audio(folder / "corpus" / "wavs" / f"{name}.wav", samples, rate)
            rows.append(f"{name}|{prompt.text}\n")
            left -= seconds
    (folder / "corpus" / "metadata.csv").write_text("".join(rows), "utf-8")
    return references


def speak(voice: Voice, texts: Sequence[str], folder: Path, speaker: str | None) -> list[Path]:
    files = [folder / f"{number:02}.wav" for number in range(len(texts))]
    for text, file in zip(texts, files, strict=True):
        voice.synthesize(text, speaker).save(file)
    return files


def ratings(files: Sequence[Path], references: Sequence[Path]) -> dict[str, float]:
    dnsmos = [scores for _, scores in Dnsmos()(files)]
    return {
        "Distill-MOS": fmean(score for _, score in DistillMos()(files)),
        "P.808": fmean(scores["p808"] for scores in dnsmos),
        "OVRL": fmean(scores["ovrl"] for scores in dnsmos),
        "similarity": likeness(files, references),
    }


def likeness(files: Sequence[Path], references: Sequence[Path]) -> float:
    """The mean similarity of the files to the references.

    A file is not compared with the reference that has its name, because that has the same words.
    """
    vectors = dict(SpeakerEncoder()(list({*files, *references})))
    return fmean(
        similarity(vectors[file], [vectors[it] for it in references if it.name != file.name])
        for file in files
    )


def error_rate(files: Sequence[Path], texts: Sequence[str]) -> float:
    heard = dict(Recognizer("openai/whisper-small")(files))
    said = [comparable(text) for text in texts]
    pairs = zip(said, (comparable(heard[file]) for file in files), strict=True)
    return sum(count_errors(*pair).characters for pair in pairs) / sum(map(len, said))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder for the corpus and the project")
    parser.add_argument("--minutes", type=int, choices=TARGETS, default=10)
    parser.add_argument("--from-scratch", action="store_true", help="don't use the base voice")
    options = parser.parse_args()
    folder, texts = options.folder.resolve(), SENTENCES.read_text("utf-8").splitlines()
    recorded = write_corpus(folder, options.minutes)
    references = list(recorded)
    init = [sys.executable, "-m", "kokoro", "init", "project", "--corpus", "corpus"]
    run_measured(init + ["--from-scratch"] * options.from_scratch, folder)
    seconds, _ = run_measured(["dvc", "repro", "stages/dvc.yaml:save_voice"], folder / "project")
    row("Time", f"{seconds / 60:.1f} minutes to the saved voice")

    voice = Voice.load(folder / "project" / "models" / "kokoro_russian")
    files = speak(voice, texts, folder / "spoken", None)
    ours, theirs = ratings(files, references), ratings(references, references)
    quality, errors, closeness = TARGETS[options.minutes]
    limits = {"Distill-MOS": quality, "similarity": closeness}
    for name, score in ours.items():
        target = f"within {limits[name]}" if name in limits else ""
        is_met = theirs[name] - score <= limits.get(name, np.inf)
        row(name, f"{score:.3f}, recordings {theirs[name]:.3f}", target, is_met)
    # The speaker encoder also responds to a clip's words and length.
    same_words = [folder / "same_words" / file.name for file in references]
    for text, file in zip(recorded.values(), same_words, strict=True):
        voice.synthesize(text).save(file)
    row("", f"{likeness(same_words, references):.3f} when the voice speaks the recordings' texts")
    cer = error_rate(files, texts)
    row("CER", f"{cer:.1%}", f"at most {errors:.0%}", cer <= errors)


if __name__ == "__main__":
    main()
