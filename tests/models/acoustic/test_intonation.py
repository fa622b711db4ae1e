import math

import numpy as np
import pytest
import torch

from kokoro import FrontEnd, SpeechOptions, Voice
from kokoro.models.acoustic.intonation import Intonation
from kokoro.settings.profile import Spread
from kokoro.text.symbols import PAUSES, SYMBOLS, VOWELS
from kokoro.training.acoustic.synthetic import synthetic_profile
from kokoro.voice.tokens import TokenIds
from kokoro.voice.utterance import Utterance, sentence_utterance, split_sentence

LOW, HIGH = Spread(mean=math.log(95), std=0.2), Spread(mean=math.log(240), std=0.2)
SEMITONES = 12 / math.log(2)


def laid(text, voice=LOW, own=np.zeros, frames=8):
    """The first utterance's contour over `own`, in semitones, and its level late in each vowel."""
    profile = synthetic_profile().model_copy(update={"symbols": SYMBOLS, "pauses": PAUSES})
    profile.statistics.log_pitch = {"": voice}
    sentence = next(FrontEnd().read(text))
    part = next(split_sentence(sentence))
    arrays = sentence_utterance(sentence, part, TokenIds(profile), 0, SpeechOptions())
    utterance, symbols = Utterance(*map(torch.tensor, arrays)), np.take(SYMBOLS, arrays.tokens)
    durations = torch.tensor([0 if symbol in PAUSES else frames for symbol in symbols])
    log_pitch = torch.tensor(voice.mean + own(int(durations.sum())) / SEMITONES).float()
    log_pitch = Intonation(profile)(log_pitch, durations, utterance).numpy()
    contour, vowels = (log_pitch - voice.mean) * SEMITONES, np.isin(symbols, list(VOWELS))
    return contour, contour[durations.cumsum(0)[vowels] - 1 - frames // 4]


def test_a_question_leaps_on_the_stress_and_then_falls():
    contour, (ty, ku, pil, hleb) = laid("Ты купил хлеб?")
    assert hleb < -2 < max(ty, ku) < 2 < 8 < pil
    assert np.abs(np.diff(contour)).max() < 1.5


def test_jitter_is_removed_and_the_melody_is_kept():
    def melody(frames):
        return 3 * np.sin(np.arange(frames) / 8)

    def with_jitter(frames):
        return melody(frames) + 0.5 * (-1) ** np.arange(frames)

    contour, _ = laid("Мама мыла раму.", own=with_jitter)
    assert np.abs(contour - melody(len(contour)))[2:-2].max() < 0.1


def test_a_last_stress_only_rises():
    contour, _ = laid("Ты купил *хлеб*?")
    assert contour[-1] > 8


@pytest.mark.parametrize(
    ("text", "highest"),
    [
        ("Где ты был вчера?", 0),
        ("Чай или кофе?", 0),
        ("Он ушёл, правда?", 3),
        ("А Марина?", 3),
        ("Какой чудесный день!", 1),
        ("Мама *мыла* раму.", 2),
        ("Тебя не было?", 2),
        ("Ты *в* доме?", 1),
        ("Их *21*?", 4),
    ],
)
def test_the_highest_vowel(text, highest):
    _, vowels = laid(text)
    assert vowels.argmax() == highest
    assert vowels.max() > 3


def test_emphasis_falls_where_a_question_rises():
    assert laid("Это *он*.")[0][-1] < -3 < 8 < laid("Это *он*?")[0][-1]


def test_a_plain_statement_is_left_alone_and_a_comma_only_lifted():
    assert laid("Мама мыла раму.")[0] == pytest.approx(0, abs=1e-4)
    comma, items = laid("Мы ушли, а он спал.")[1], laid("Хлеб, сыр и чай.")[1]
    assert 0.5 < comma[2] < items[0] < 2


@pytest.mark.parametrize("text", ["очень долго " * 40, "777777777777 " * 8])
def test_an_utterance_that_ends_no_sentence_stays_up(text):
    assert laid(text, own=lambda frames: np.linspace(3, -7, frames))[0][-1] > 1


def test_contours_follow_the_speakers_range():
    low, high = (laid("Ты дома?", voice)[0] for voice in (LOW, HIGH))
    assert low == pytest.approx(high, abs=1e-3)
    flat, wild = (laid("Ты дома?", Spread(mean=5, std=std))[0].max() for std in (0.01, 0.6))
    assert 6 < flat < low.max() < wild < 12


@pytest.mark.parametrize("seed", range(5))
def test_the_focus_towers_over_the_networks_own_peaks(seed):
    def peaks(frames):
        return 3 + 5 * np.sin(np.arange(frames) / 9 + seed)

    _, vowels = laid("Мама вчера купила свежий хлеб?", own=peaks)
    assert vowels[5] > np.delete(vowels, 5).max() + 4


def test_a_question_keeps_the_networks_movements_around_its_focus():
    text = "Мама вчера купила свежий хлеб?"
    low, high = (laid(text, own=lambda n, at=at: np.full(n, at))[1] for at in (-6, 2))
    assert (low[0], low[7]) == pytest.approx((-6, -6.6), abs=0.5)
    assert high[0] == pytest.approx(2, abs=0.5)
    assert max(high[7:]) < 0  # The pitch still falls after the focus.


@pytest.mark.parametrize(
    "text", ["Мама вчера купила свежий хлеб?", "Мама вчера не звонила вам?", "Он нам не звонил?"]
)
def test_a_question_has_no_flat_stretch(text):
    contour, _ = laid(text, own=lambda frames: 5 + 4 * np.sin(np.arange(frames) / 7))
    steps = np.lib.stride_tricks.sliding_window_view(np.abs(np.diff(contour)), 5)
    assert steps.max(1).min() > 0.02


def test_a_last_stress_stays_high_where_the_network_falls():
    contour, _ = laid("Он звонил?", own=lambda frames: np.linspace(4, -8, frames))
    assert contour[-1] > contour.max() - 1.5 > 6


@pytest.mark.parametrize("text", ["В?", "Не?", "А ты?", "Где он?", "*Ты* *да*!", "Чай или в?"])
def test_a_hurried_phrase_stays_in_range(text):
    assert np.abs(laid(text, frames=1)[0]).max() < 12


def test_a_real_voice_asks(trained):
    from benchmarks.questions import peak

    voice = Voice.load(trained)
    usual = math.exp(voice.profile.statistics.log_pitch[voice.speakers[0]].mean)
    asked, stated = (voice.synthesize(f"Она вымыла раму{mark}") for mark in "?.")
    assert peak(asked, "вымыла", usual) > peak(stated, "вымыла", usual) + 3
