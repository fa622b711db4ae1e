"""The measures, on signals whose answer is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from kokoro.audio.pitch import pitch_spread
from kokoro.evaluation.bootstrap import estimate
from kokoro.evaluation.metrics import summarize
from kokoro.evaluation.spectra import Track, distance, high_band_error, warping_path
from kokoro.settings.audio import AudioSettings
from tests.evaluation.written import scored

NEPER = 20 / np.log(10)


@pytest.fixture
def reading():
    return Track(np.random.default_rng(0).normal(-3, 0.8, (60, 80)), np.full(60, 100.0))


def ripple(decibels):
    return decibels / NEPER * np.cos(np.pi * 5 * (np.arange(80) + 0.5) / 80)


def test_tempo_and_loudness_cost_nothing(reading):
    frames = np.repeat(np.arange(60), np.random.default_rng(1).integers(1, 4, 60))
    found = distance(reading, Track(reading.mel[frames] - 2, reading.pitch[frames]))
    assert (found.mcd, found.f0_rmse_cents, found.voicing_error) == pytest.approx(
        (0, 0, 0), abs=1e-9
    )


def test_mcd_is_the_rms_difference_of_the_envelopes(reading):
    found = distance(reading, Track(reading.mel + ripple(3), reading.pitch))
    assert found.mcd == pytest.approx(3 / np.sqrt(2))


def test_pauses_are_not_compared(reading):
    mel = np.concatenate([reading.mel, np.full((30, 80), -9.0)])
    other = np.concatenate([reading.mel, np.full((30, 80), -9.0) + ripple(3)])
    assert distance(Track(mel, np.zeros(90)), Track(other, np.zeros(90))).mcd == pytest.approx(0)


def test_a_semitone_is_100_cents_where_both_are_voiced(reading):
    pitch = reading.pitch * 2 ** (1 / 12)
    pitch[:15] = 0
    found = distance(reading, Track(reading.mel, pitch))
    assert (found.f0_rmse_cents, found.voicing_error) == pytest.approx((100, 0.25))


def test_a_whisper_has_no_pitch_error(reading):
    found = distance(reading, Track(reading.mel[:1], np.zeros(1)))
    assert (found.f0_rmse_cents, found.voicing_error) == (None, 1)


MELODY = 120 * 2 ** (np.repeat([-3, 3], 100) / 12)


def test_the_pitch_spread_is_in_semitones_whatever_the_register_and_the_pauses():
    assert pitch_spread(MELODY) == pytest.approx(3)
    assert pitch_spread(np.pad(2 * MELODY, 500)) == pytest.approx(3)
    assert pitch_spread(np.pad(MELODY[98:102], 500)) is None


@pytest.mark.parametrize("factor", [0.5, 2, 4])
def test_octave_errors_do_not_pass_for_melody(factor):
    errors = np.where(np.arange(200) % 25, 1, factor)
    assert pitch_spread(MELODY * errors) == pytest.approx(3, abs=0.01)
    assert pitch_spread(np.full(200, 123.4) * errors) == 0


def test_the_spread_ratio_counts_only_sentences_whose_recording_has_a_melody():
    spreads = {"pitch_spread": [1, 5, 9, 9, None], "pitch_spread_vocoded": [2, 6, 9, 9, 4]}
    figures = summarize(scored(5, pitch_spread_recordings=[2, 6, 0, None, 4], **spreads))
    assert (figures["pitch_spread_ratio"], figures["pitch_spread_ratio_vocoded"]) == (0.75, 1)
    assert (
        summarize(scored(5, pitch_spread_recordings=None, **spreads))["pitch_spread_ratio"] is None
    )


@given(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=6), elements=st.integers(0, 9)))
def test_the_warping_path_is_the_cheapest(cost):
    best = np.full(np.add(cost.shape, 1), np.inf)
    best[0, 0] = 0
    for (i, j), value in np.ndenumerate(cost):
        best[i + 1, j + 1] = value + min(best[i, j], best[i, j + 1], best[i + 1, j])
    rows, columns = warping_path(cost)
    assert cost[rows, columns].sum() == best[-1, -1]
    assert {*np.diff(rows), *np.diff(columns)} <= {0, 1}


def test_the_interval_has_the_width_that_theory_gives():
    values = np.random.default_rng(0).normal(5, 2, 400)
    found = estimate(values, np.ones(400))
    assert found.low < values.mean() < found.high
    assert found.high - found.low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.08)
    assert estimate(values[:4], np.ones(4)).low is None


def test_rates_weigh_sentences_by_length_and_keep_the_groups_apart():
    figures = summarize(
        scored(3, group=["corpus", "corpus", "hard"], characters=[10, 90, 10], character_errors=5)
    )
    assert (figures["cer"], figures["hard_cer"]) == (0.1, 0.5)
    assert figures["cer_recordings"] is None
    assert "own_cer" not in figures


def test_the_high_band_error_is_the_gain_above_the_mel():
    audio, noise = AudioSettings(), np.random.default_rng(0).standard_normal(22050)

    def above_8_khz_times(gain):
        spectrum = np.fft.rfft(noise)
        spectrum[8200:] *= gain
        return np.fft.irfft(spectrum)

    faint, fainter = above_8_khz_times(0.1), above_8_khz_times(0.05)
    assert high_band_error(faint, 3 * faint, audio) == pytest.approx(0, abs=1e-6)
    assert high_band_error(faint, fainter, audio) == pytest.approx(6.02, abs=0.1)
    assert high_band_error(above_8_khz_times(0), noise, audio) is None
