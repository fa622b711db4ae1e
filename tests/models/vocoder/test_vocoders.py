import numpy as np
import pytest
import torch
from scipy.ndimage import gaussian_filter

from kokoro.audio import mel as numpy_mel
from kokoro.audio.pitch import track_pitch
from kokoro.audio.torch_stft import Stft
from kokoro.core.errors import SettingsError
from kokoro.evaluation.spectra import Track, distance
from kokoro.features.store import FeatureStore
from kokoro.models.layers.blocks import StackShape
from kokoro.models.vocoder import blend
from kokoro.models.vocoder.bands import MelBands
from kokoro.models.vocoder.excitation import Excitation, Source
from kokoro.models.vocoder.frozen import for_speaking
from kokoro.models.vocoder.neural import NeuralShape, NeuralVocoder
from kokoro.models.vocoder.vocoders import Vocoder
from kokoro.settings.audio import HIFIGAN_MEL, AudioSettings
from kokoro.settings.features import FeatureSettings
from kokoro.settings.vocoder import VocoderSettings

AUDIO = AudioSettings()
OTHER = AudioSettings(sample_rate=24000, n_fft=1200, win_length=800, hop_length=220, n_mels=60)
TINY = NeuralShape(stack=StackShape(width=32, blocks=1, kernel=5))
each_kind = pytest.mark.parametrize("kind", ["blend", "pulse", "griffin_lim", "neural"])


def vocoder(kind, audio=AUDIO, **changes):
    settings = VocoderSettings(kind=kind, **changes)
    untrained = NeuralVocoder(TINY, audio, settings) if kind == "neural" else None
    if kind == "blend" and audio != AUDIO:
        untrained = blend.BlendVocoder(blend.PRESETS["tiny"], audio)
    return Vocoder(settings, audio, torch.device("cpu"), untrained)


@pytest.fixture(scope="module")
def speech(feature_index):
    return FeatureStore(feature_index.folder).load(feature_index.clips["key"][0])


@pytest.mark.parametrize("audio", [AUDIO, OTHER])
def test_the_vocoders_mel_is_the_features_mel(audio):
    samples = torch.randn(40 * audio.hop_length, generator=torch.Generator().manual_seed(0))
    stft = Stft.of(audio)
    ours = MelBands(audio).log_mel(stft(samples))
    np.testing.assert_allclose(
        ours[3:-3], numpy_mel.log_mel(samples.numpy(), audio)[3:-3], atol=1e-3
    )
    torch.testing.assert_close(stft.inverse(stft(samples)), samples, atol=1e-4, rtol=0)


@each_kind
def test_real_speech_keeps_its_mel(kind, speech):
    plain = vocoder(kind, sharpening=0)
    samples = plain(torch.tensor(speech.mel), torch.tensor(speech.pitch)).numpy()
    assert len(samples) == len(speech.mel) * AUDIO.hop_length
    mel = numpy_mel.log_mel(samples, AUDIO)
    assert np.abs(mel - speech.mel).mean() < 0.25  # fine detail is left to the source
    assert distance(Track(speech.mel, speech.pitch), Track(mel, speech.pitch)).mcd < 1


def test_sharpening_adds_detail_and_leaves_the_envelope(speech):
    blurred = gaussian_filter(speech.mel, (1, 1))
    plain, sharp = (
        vocoder("pulse", sharpening=strength)(torch.tensor(blurred), torch.tensor(speech.pitch))
        for strength in (0, 1)
    )
    plain, sharp = (numpy_mel.log_mel(samples.numpy(), AUDIO) for samples in (plain, sharp))
    assert np.diff(sharp[:, 30:70], 2).std() > np.diff(plain[:, 30:70], 2).std()
    assert distance(Track(blurred, speech.pitch), Track(sharp, speech.pitch)).mcd < 1.2


@pytest.mark.parametrize("kind", ["blend", "pulse"])
def test_real_speech_keeps_its_pitch(kind, speech):
    samples = vocoder(kind)(torch.tensor(speech.mel), torch.tensor(speech.pitch)).numpy()
    pitch = track_pitch(samples, AUDIO, FeatureSettings())
    both = (pitch > 0) & speech.voiced
    assert both.sum() > 0.9 * speech.voiced.sum()
    assert np.median(np.abs(1200 * np.log2(pitch[both] / speech.pitch[both]))) < 15


@pytest.mark.parametrize("kind", ["blend", "pulse", "neural"])
@pytest.mark.parametrize("audio", [AUDIO, OTHER], ids=["default", "other"])
def test_the_pieces_are_the_networks_own_sound_with_no_seam(kind, audio, speech):
    made = vocoder(kind, audio)
    if kind == "neural":  # untrained, its stack would have no effect
        torch.nn.init.normal_(made.network.stack.project_out.weight, std=0.1)
    mel = torch.tensor(np.resize(speech.mel[:, : audio.n_mels], (400, audio.n_mels)))
    pitch = torch.tensor(np.resize(speech.pitch, 400))
    mel, pitch = (x.roll(128 - int(mel.exp().sum(1).argmax()), 0) for x in (mel, pitch))
    pieces = list(made.pieces(lambda stop: mel[:stop], pitch, 5))
    with torch.no_grad():
        whole = made.network(mel[None], pitch[None], torch.tensor([5]))[0]
    assert [len(piece) // audio.hop_length for piece in pieces] == [128, 272]
    assert (torch.cat(pieces) - whole).abs().max() < 1e-4 * whole.abs().max()


@pytest.mark.parametrize(("frames", "seed"), [(1, 0), (3, 2**32), (1100, 77)])
@pytest.mark.parametrize("audio", [AUDIO, OTHER], ids=["default", "other"])
def test_the_quick_sources_are_those_that_training_has(audio, frames, seed, speech):
    excite, seeds = Excitation(audio), torch.tensor([seed])
    pitch = torch.tensor(np.resize(np.roll(speech.pitch, -speech.pitch.argmax()), (1, frames)))
    torch.testing.assert_close(
        for_speaking(excite)(pitch, seeds), excite(pitch, seeds), atol=1e-3, rtol=0
    )


def test_pulses_stay_in_phase_for_minutes():
    pitch = torch.full((1, 20000), AUDIO.sample_rate / 128)
    pulses = Source(AUDIO)(pitch, torch.tensor([3]))[0][0]
    torch.testing.assert_close(pulses[-128:], pulses[:128], atol=1e-3, rtol=0)
    assert pulses.square().mean() == pytest.approx(1, rel=0.1)


@each_kind
@pytest.mark.parametrize("hertz", [0.0, 120.0])
@pytest.mark.parametrize("frames", [1, 30])
def test_silence_and_single_frames_stay_finite_and_quiet(kind, hertz, frames):
    samples = vocoder(kind)(torch.full((frames, AUDIO.n_mels), -11.5), torch.full((frames,), hertz))
    assert samples.shape == (frames * 256,)
    assert samples.abs().max() < 1e-3


@each_kind
@pytest.mark.parametrize("hop", [220, 275])
def test_other_frame_sizes_give_whole_frames(kind, hop):
    audio = OTHER.model_copy(update={"hop_length": hop})
    assert vocoder(kind, audio)(torch.full((5, 60), -4.0), torch.full((5,), 99.0)).shape == (
        5 * hop,
    )


def test_frames_of_other_settings_are_refused_naming_both_values():
    with pytest.raises(SettingsError, match=r"audio\.hop_length is 220 for the frames and 256 for"):
        vocoder("pulse").require(OTHER)


@each_kind
def test_a_vocoder_for_the_8_khz_mel_takes_the_lower_bands_of_a_full_band_one(kind):
    samples = np.random.default_rng(0).normal(0, 0.05, 20 * 256).astype(np.float32)
    full, lower = (torch.tensor(numpy_mel.log_mel(samples, it)) for it in (AUDIO, HIFIGAN_MEL))
    torch.testing.assert_close(full[:, :80], lower, atol=0.02, rtol=0)
    narrow = vocoder(kind, HIFIGAN_MEL)
    narrow.require(AUDIO)
    assert torch.equal(narrow(full, torch.zeros(20)), narrow(full[:, :80], torch.zeros(20)))
    for other in (AudioSettings(n_mels=80), AudioSettings(fmax=11025), AudioSettings(n_mels=64)):
        with pytest.raises(SettingsError, match="does not fit"):
            narrow.require(other)
