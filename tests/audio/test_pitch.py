import itertools

import numpy as np
import pytest
from scipy import signal

from benchmarks.features_pitch import agreement, leap_share, praat_pitch
from kokoro.audio.io import resample
from kokoro.audio.pitch import _best_path, track_pitch
from kokoro.audio.prepare import load_prepared
from kokoro.settings.audio import AudioSettings
from kokoro.settings.features import FeatureSettings

AUDIO, FEATURES = AudioSettings(), FeatureSettings()
RATE = AUDIO.sample_rate


def vowel(pitch, rate=RATE, lowest_harmonic=1):
    """An [a] with a pitch for each sample, and noise 26 dB down."""
    phase = 2 * np.pi * np.cumsum(pitch) / rate
    sound = sum(np.cos(k * phase) / k * (k * pitch < 3800) for k in range(lowest_harmonic, 70))
    for formant in (700, 1200):
        sound = sound + 4 * signal.lfilter(*signal.iirpeak(formant, 7, rate), sound)
    noise = np.random.default_rng(0).normal(0, 0.05, len(sound))
    return (0.1 * (sound / sound.std() + noise)).astype(np.float32)


def cents(found, expected):
    return np.abs(1200 * np.log2(np.maximum(found, 1) / expected))


@pytest.mark.parametrize("hertz", [55, 62, 80, 110, 175, 233, 350, 440, 523, 600])
def test_low_and_high_voices_are_tracked_with_one_range(hertz):
    pitch = track_pitch(vowel(np.full(RATE // 2, hertz)), AUDIO, FEATURES)
    assert cents(pitch[3:-3], hertz).max() < 20


def test_a_glide_over_the_whole_range_is_followed_on_time():
    truth = np.geomspace(55, 600, 2 * RATE)
    pitch = track_pitch(vowel(truth), AUDIO, FEATURES)
    errors = cents(pitch, truth[128::256][: len(pitch)])[3:-3]
    assert errors.max() < 30
    assert np.median(errors) < 6  # half a frame late would be 12


@pytest.mark.parametrize("hertz", [120, 220, 400])
def test_quick_movements_are_not_smoothed_away(hertz):
    truth = hertz * (1 + 0.03 * np.sin(2 * np.pi * 20 * np.arange(RATE) / RATE))
    pitch = track_pitch(vowel(truth), AUDIO, FEATURES)
    assert (
        cents(pitch, truth[128::256][: len(pitch)])[3:-3].mean() < 7
    )  # the search alone: 10 to 12


def test_a_voice_without_its_fundamental_keeps_its_pitch():
    pitch = track_pitch(vowel(np.full(RATE // 2, 100), lowest_harmonic=3), AUDIO, FEATURES)
    assert cents(pitch[3:-3], 100).max() < 20


def test_a_low_and_a_high_voice_may_share_a_clip():
    samples = np.concatenate([vowel(np.full(RATE, 90)), vowel(np.full(RATE // 3, 420))])
    pitch = track_pitch(samples, AUDIO, FEATURES)
    assert cents(pitch[5:80], 90).max() < 20
    assert cents(pitch[92:-3], 420).max() < 20


def test_noise_silence_and_faint_hum_are_unvoiced():
    noise = np.random.default_rng(1).normal(0, 0.1, RATE).astype(np.float32)
    hum = 0.001 * np.sin(2 * np.pi * 100 * np.arange(RATE) / RATE)
    assert not track_pitch(noise, AUDIO, FEATURES).any()
    assert not track_pitch(0 * noise, AUDIO, FEATURES).any()
    assert not track_pitch(np.r_[hum, vowel(np.full(RATE // 2, 150))], AUDIO, FEATURES)[:80].any()


@pytest.mark.parametrize("length", [0, 255, 256, 700, 5119, 5120])
@pytest.mark.parametrize("rate", [16000, 22050, 96000])
def test_there_is_one_value_for_each_mel_frame(length, rate):
    audio = AudioSettings(sample_rate=rate, n_fft=4096)
    samples = np.sin(np.arange(length, dtype=np.float32) / 20)
    pitch = track_pitch(samples, audio, FEATURES)
    assert (pitch.shape, pitch.dtype) == ((length // 256,), np.float32)
    assert np.isfinite(pitch).all()


def test_the_search_finds_the_best_of_all_paths():
    random = np.random.default_rng(2)
    scores, costs = random.random((6, 3)), random.random((6, 3, 3))

    def worth(path):
        steps = range(1, len(path))
        return scores[range(6), path].sum() - sum(costs[t, path[t], path[t - 1]] for t in steps)

    assert tuple(_best_path(scores, costs)) == max(itertools.product(range(3), repeat=6), key=worth)


@pytest.mark.parametrize("speed", [0.7, 1, 2])
def test_real_speech_agrees_with_praat_and_is_smooth(demo_source, speed):
    clips = sorted((demo_source / "wav").glob("*.wav"))[7::150]
    speech = [load_prepared(path, AUDIO, FEATURES)[0] for path in clips]
    speech = [resample(samples, round(RATE * speed), RATE) for samples in speech]
    ours = np.concatenate([track_pitch(samples, AUDIO, FEATURES) for samples in speech])
    praat = np.concatenate([praat_pitch(samples, AUDIO, 50, 650) for samples in speech])
    found = agreement(ours, praat)
    assert found.gross_errors <= 0.02
    assert found.voicing >= 0.9
    assert leap_share(ours) <= 0.002


@pytest.mark.slow
def test_pyin_gives_the_same_frames():
    truth = np.geomspace(100, 200, RATE // 2)
    pitch = track_pitch(vowel(truth), AUDIO, FeatureSettings(pitch_tracker="pyin"))
    assert (pitch.shape, pitch.dtype) == ((len(truth) // 256,), np.float32)
    assert np.median(cents(pitch, truth[128::256][: len(pitch)])) < 20
