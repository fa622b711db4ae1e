import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from piper import PiperVoice, SynthesisConfig

from kokoro import SpeechOptions, Voice
from kokoro.cli.export import export
from kokoro.export.piper import files
from kokoro.export.pth import export_pth
from kokoro.settings.vocoder import VocoderSettings
from tests.voice.tiny import TINY_VOICE, predict_with_accents, with_two_speakers


@pytest.fixture(scope="module")
def duet():
    return with_two_speakers(Voice.load(TINY_VOICE, VocoderSettings(kind="blend")))


@pytest.fixture(scope="module")
def graph(once, duet):
    def build(folder):
        export_pth(duet, folder / "duet.pth")
        export(folder / "duet.pth", folder / "Duet 2.tar.gz")
        shutil.unpack_archive(folder / "Duet 2.tar.gz", folder / "голос")

    return once("piper", build) / "голос" / "ru_RU-duet-medium.onnx"


@pytest.fixture(scope="module")
def piper(graph):
    return PiperVoice.load(graph)


def spoken(piper, text, **options):
    config = SynthesisConfig(normalize_audio=False, **options)
    return list(piper.synthesize(text, config, include_alignments=True))


@pytest.mark.parametrize(("speaker", "length"), [("анна", 1.0), ("<b>борис", 0.8), ("анна", 2.0)])
def test_piper_speaks_as_we_do(piper, duet, speaker, length):
    text, number = "Он еще не пришел из кино.", piper.config.speaker_id_map[speaker]
    (chunk,) = spoken(piper, text, speaker_id=number, length_scale=length)
    made = duet.predict(duet.front_end.process(text).phonemes, SpeechOptions(speaker, 1 / length))
    expected = duet.vocode(made.mel, made.pitch).samples
    samples, silence = np.split(chunk.audio_float_array, [len(expected)])
    assert (samples - expected).std() < 0.02 * expected.std()
    assert (len(silence) / chunk.sample_rate, silence.any()) == (pytest.approx(0.25, 0.05), False)


def test_a_question_is_timed_as_ours_and_the_lengths_of_the_phonemes_add_up(piper, duet):
    made = predict_with_accents(duet, "Ты купил хлеб?")
    _, chunk = spoken(piper, "Да. Ты купил хлеб?")
    frames = chunk.phoneme_id_samples[:-1] // duet.profile.audio.hop_length
    assert frames[frames > 0].tolist() == [count for count in made.durations[:-1] if count]
    assert sum(each.num_samples for each in chunk.phoneme_alignments) == len(
        chunk.audio_float_array
    )


@pytest.mark.parametrize("text", ["[[ , ]]", "[[ˈ]]"])
def test_a_sentence_with_no_sound_is_silence(piper, text):
    assert not spoken(piper, text)[0].audio_float_array.any()


def test_pipers_own_command_speaks_it(graph, tmp_path):
    command = [sys.executable, "-I", "-m", "piper", "-m", graph, "-s", "1", "-f", "a.wav"]
    text = "В 18:30 включи Wi-Fi, ладно?".encode()
    done = subprocess.run(command, input=text, cwd=tmp_path, capture_output=True, check=True)
    assert (done.stderr, soundfile.info(tmp_path / "a.wav").duration > 1) == (b"", True)


def test_sherpa_onnx_speaks_it_as_piper_does(graph, piper):
    sherpa = pytest.importorskip("sherpa_onnx")
    vits = sherpa.OfflineTtsVitsModelConfig(
        model=str(graph),
        tokens=str(graph.with_name("tokens.txt")),
        data_dir=str(piper.espeak_data_dir),
    )
    engine = sherpa.OfflineTts(sherpa.OfflineTtsConfig(sherpa.OfflineTtsModelConfig(vits=vits)))
    assert (engine.sample_rate, engine.num_speakers) == (22050, 2)
    text, config = "Он еще не пришел, правда?", sherpa.GenerationConfig()
    config.sid, config.silence_scale = 1, 1.0
    if hasattr(config, "phoneme_codepoints"):  # version 2 has no espeak-ng of its own
        config.phoneme_codepoints = [[*map(ord, sentence)] for sentence in piper.phonemize(text)]
    samples = np.array(engine.generate(text, config).samples)
    (expected,) = (chunk.audio_float_array for chunk in spoken(piper, text, speaker_id=1))
    assert (samples - expected).std() < 0.02 * expected.std()


def test_the_archive_has_what_sonata_requires(graph):
    """The keys are the required fields of `ModelConfig` in Sonata's Piper crate."""
    names = sorted(file.name for file in graph.parent.iterdir())
    assert names == [graph.name, f"{graph.name}.json", "tokens.txt"]
    card = json.loads(graph.with_name(names[1]).read_text("utf-8"))
    assert {"audio", "num_speakers", "speaker_id_map", "espeak", "inference"} <= card.keys()
    assert {"num_symbols", "phoneme_map", "phoneme_id_map"} <= card.keys()
    assert {len(point) for point in card["phoneme_id_map"]} == {1}


@pytest.mark.parametrize(
    ("wanted", "language", "name"),
    [
        ("ru_RU-anna-low", "ru", "ru_RU-anna-medium"),
        ("Анна", "ru", "ru_RU-voice-medium"),
        ("My-Voice2", "en-gb", "en_GB-myvoice-medium"),
        ("ana", "es-419", "es-ana-medium"),
    ],
)
def test_a_voice_in_an_archive_gets_a_name_in_pipers_form(wanted, language, name):
    assert files.standard_name(wanted, language) == name


def test_another_voices_tokens_are_kept(duet, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "write_graph", lambda *_: None)  # it takes half a minute
    _, first = files.export_piper(duet, tmp_path / "a.onnx")
    assert files.export_piper(duet, tmp_path / "b.onnx")[1] == first == tmp_path / "tokens.txt"
    ours = first.read_bytes()
    first.write_text("theirs 1")
    _, second = files.export_piper(duet, tmp_path / "c.onnx")
    assert (first.read_text(), second.name) == ("theirs 1", "c.onnx.tokens.txt")
    assert second.read_bytes() == ours
