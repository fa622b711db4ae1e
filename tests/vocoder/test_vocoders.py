import numpy as np
import pytest
import torch

from kokoro.audio import mel as numpy_mel
from kokoro.audio.pitch import track_pitch
from kokoro.audio.torch_stft import Stft
from kokoro.core.errors import SettingsError
from kokoro.core.settings.audio import AudioSettings, FeatureSettings
from kokoro.core.settings.vocoder import VocoderSettings
from kokoro.features.store import FeatureStore
from kokoro.vocoder.bands import MelBands
from kokoro.vocoder.pulse import pulse_train
from kokoro.vocoder.vocoders import Vocoder

AUDIO = AudioSettings()
OTHER = AudioSettings(sample_rate=24000, n_fft=1200, win_length=800, hop_length=220, n_mels=60)
both_kinds = pytest.mark.parametrize("kind", ["pulse", "griffin_lim"])


def vocoder(kind, audio=AUDIO):
    return Vocoder(VocoderSettings(kind=kind), audio, torch.device("cpu"))


@pytest.fixture(scope="module")
def speech(feature_index):
    return FeatureStore(feature_index.folder).load(feature_index.clips["key"][0])


@pytest.mark.parametrize("audio", [AUDIO, OTHER])
def test_the_vocoders_mel_is_the_features_mel(audio):
    samples = torch.randn(40 * audio.hop_length, generator=torch.Generator().manual_seed(0))
    stft = Stft(audio)
    ours = MelBands(audio).log_mel(stft(samples))
    np.testing.assert_allclose(
        ours[3:-3], numpy_mel.log_mel(samples.numpy(), audio)[3:-3], atol=1e-3
    )
    torch.testing.assert_close(stft.inverse(stft(samples)), samples, atol=1e-4, rtol=0)


@both_kinds
def test_real_speech_keeps_its_mel(kind, speech):
    samples = vocoder(kind)(torch.tensor(speech.mel), torch.tensor(speech.pitch)).numpy()
    assert len(samples) == len(speech.mel) * AUDIO.hop_length
    assert np.abs(numpy_mel.log_mel(samples, AUDIO) - speech.mel).mean() < 0.2


def test_real_speech_keeps_its_pitch(speech):
    samples = vocoder("pulse")(torch.tensor(speech.mel), torch.tensor(speech.pitch)).numpy()
    pitch = track_pitch(samples, AUDIO, FeatureSettings())
    both = (pitch > 0) & speech.voiced
    assert both.sum() > 0.9 * speech.voiced.sum()
    assert np.median(np.abs(1200 * np.log2(pitch[both] / speech.pitch[both]))) < 15


def test_pulses_stay_in_phase_for_minutes():
    pulses = pulse_train(torch.full((20000,), AUDIO.sample_rate / 128), AUDIO)
    torch.testing.assert_close(pulses[-128:], pulses[:128], atol=1e-3, rtol=0)
    assert pulses.square().mean() == pytest.approx(1, rel=0.1)


@both_kinds
@pytest.mark.parametrize("hertz", [0.0, 120.0])
@pytest.mark.parametrize("frames", [1, 30])
def test_silence_and_single_frames_stay_finite_and_quiet(kind, hertz, frames):
    samples = vocoder(kind)(torch.full((frames, 80), -11.5), torch.full((frames,), hertz))
    assert samples.shape == (frames * 256,)
    assert samples.abs().max() < 1e-3


def test_frames_of_other_settings_are_refused_naming_both_values():
    with pytest.raises(SettingsError, match=r"audio\.hop_length is 220 for the frames and 256 for"):
        vocoder("pulse").require(OTHER)
