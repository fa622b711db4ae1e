import math

import pytest
import torch
import torch.nn.functional as F

from kokoro.export.pth import export_pth
from kokoro.models.acoustic.contrast import REACH, Contrast, fit_blur
from kokoro.settings.vocoder import VocoderSettings
from kokoro.voice.synthesis import Voice


@pytest.fixture(scope="module")
def mels():
    """A mel with detail of every size, and the same half averaged with its surroundings."""
    noise = torch.randn(1, 600, 80, generator=torch.Generator().manual_seed(0))
    sharp = sum(size * F.avg_pool2d(noise, size, 1, size // 2) for size in (1, 3, 9, 27))
    blurred = (sharp + F.avg_pool2d(sharp, 7, 1, 3, count_include_pad=False)) / 2
    return sharp[0] - 5, blurred[0] - 5


def fitted(recorded, predicted, strength=1, through=lambda mel: mel):
    return Contrast(fit_blur(recorded, predicted, through), strength)


@pytest.mark.parametrize("axis", [0, 1], ids=["in time", "across the bands"])
def test_it_gives_back_the_detail_that_was_averaged_away(mels, axis):
    sharp, blurred = mels
    before, after = (
        x.diff(dim=axis).std() / sharp.diff(dim=axis).std()
        for x in (blurred, fitted(*mels)(blurred))
    )
    assert before < 0.6
    assert after == pytest.approx(1, abs=0.1)


def test_it_leaves_out_the_detail_that_the_vocoder_adds(mels):
    sharp, blurred = mels
    noise = 0.6 * torch.randn(sharp.shape, generator=torch.Generator().manual_seed(1))
    restored = fitted(*mels, through=lambda mel: mel + noise)(blurred)
    wanted = sharp.diff(dim=0).std()
    assert restored.diff(dim=0).std() < 0.9 * wanted
    assert 0.9 < (restored + noise).diff(dim=0).std() / wanted < 1.1


def test_sharpened_peaks_do_not_make_a_frame_louder(mels):
    blurred, blur = mels[1], fit_blur(*mels, lambda mel: mel)

    def most_gain(blur):
        gains = (2 * Contrast(blur, 1)(blurred)).logsumexp(1) - (2 * blurred).logsumexp(1)
        return float(gains.max()) * 10 / math.log(10)

    assert most_gain(blur) < 1  # dB
    assert most_gain(blur.model_copy(update={"power": 1})) > 5  # as in format version 2


def test_a_sharp_mel_and_a_strength_of_zero_are_left_alone(mels):
    sharp, blurred = mels
    for contrast in fitted(sharp, sharp), fitted(*mels, strength=0):
        torch.testing.assert_close(contrast(blurred), blurred, atol=1e-3, rtol=0)


def test_it_sees_no_further_than_its_reach(mels):
    contrast, mel = fitted(*mels), mels[1]
    piece = contrast(mel[100 - REACH : 200 + REACH])[REACH:-REACH]
    torch.testing.assert_close(piece, contrast(mel)[100:200], atol=1e-4, rtol=0)


@pytest.mark.parametrize("frames", [1, 3])
def test_bands_that_never_vary_stay_finite(frames):
    flat = torch.full((frames, 80), -11.5)
    torch.testing.assert_close(fitted(flat, flat, 2)(flat), flat)


def test_a_trained_voice_is_sharpened_once_and_its_bundle_too(trained, tmp_path):
    def mel(path, **settings):
        voice = Voice.load(path, VocoderSettings(**settings) if settings else None)
        return torch.tensor(voice.predict(next(iter(voice.read("Добрый вечер."))).phonemes).mel)

    plain, sharpened = mel(trained, sharpening=0), mel(trained)
    assert sharpened.diff(dim=0).std() > 1.1 * plain.diff(dim=0).std()
    assert torch.equal(mel(trained, kind="pulse"), plain)  # which sharpens by itself
    export_pth(Voice.load(trained), tmp_path / "voice.pth")
    assert torch.equal(mel(tmp_path / "voice.pth"), sharpened)
