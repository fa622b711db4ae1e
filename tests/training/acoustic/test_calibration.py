import numpy as np
import pytest
import torch

from kokoro import Voice
from kokoro.audio.pitch import pitch_spread
from kokoro.export.pth import export_pth
from kokoro.models.acoustic.inference import MelGenerator
from kokoro.models.acoustic.model import Batch
from kokoro.training.acoustic.calibration import calibrate, reverse_words
from kokoro.training.data.examples import Example
from kokoro.voice.utterance import plain_utterance

TEXTS = ("Вечером мы долго гуляли по старому парку.", "Утром, как всегда, пошёл мелкий дождь.")


def test_words_change_places_and_punctuation_stays():
    text = "^да,нет_не_так.$"
    is_pause = np.array([not chr(code).isalpha() for code in range(2000)])
    tokens = reverse_words(np.array([ord(letter) for letter in text]), is_pause)
    assert "".join(map(chr, tokens)) == "^так,не_нет_да.$"


@pytest.mark.parametrize("widening", [0.05, 0.4])
def test_the_voice_gets_the_pitch_spread_of_its_recordings(trained, widening):
    """The recordings are the voice's own speech, with a known widening."""
    voice = Voice.load(trained)
    model, is_pause = voice.backend.model, np.array(voice.profile.token_is_pause)
    model.postprocessing.widening, generator, batches = widening, MelGenerator(model), {}
    for text in TEXTS:
        sentence = next(voice.read(text))
        tokens = np.array(voice.token_ids(sentence.phonemes, sentence.token_languages))
        with torch.no_grad():
            made = generator(generator.tensors(plain_utterance(reverse_words(tokens, is_pause))))
        assert pitch_spread(made.pitch.numpy()) > 0
        example = Example(text, text, "train", 0, tokens, made.durations.numpy(), len(made.mel))
        pitch = made.pitch[None]
        batches[example] = Batch(*[None] * 3, made.mel[None], pitch.log(), pitch > 0, None)

    model.postprocessing.widening = 0.2
    calibrate(model, lambda examples: batches[examples[0]], list(batches))
    assert model.postprocessing.widening == pytest.approx(widening, abs=0.03)


def test_the_measurements_are_stored_and_exported(trained, tmp_path):
    model = Voice.load(trained).backend.model
    assert model.postprocessing.blur.power is None
    assert not model.postprocessing.old_intonation
    voice = Voice.load(trained)
    voice.backend.model.postprocessing.widening = 0.321
    export_pth(voice, tmp_path / "voice.pth")
    assert Voice.load(tmp_path / "voice.pth").backend.fingerprint == voice.backend.fingerprint
    assert voice.backend.fingerprint != Voice.load(trained).backend.fingerprint
