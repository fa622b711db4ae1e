"""These need the hardware, and skip without it."""

import pytest
import torch

from kokoro import Voice
from tests.training.support import MODEL, logged, train
from tests.training.vocoder.test_vocoder import run, task

pytestmark = pytest.mark.parametrize(
    "device",
    [
        pytest.param(
            "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA")
        ),
        pytest.param(
            "mps", marks=pytest.mark.skipif(not torch.backends.mps.is_available(), reason="no MPS")
        ),
    ],
)


def test_losses_and_gradients_match_the_cpus(index, tmp_path, device):
    for name in ("cpu", device):
        train(index, tmp_path / name, {"dropout": 0}, device=name, amp="off")
    for tag in ("total_loss", "grad_norm"):
        ours, theirs = (dict(logged(tmp_path / name, tag)) for name in (device, "cpu"))
        assert ours == pytest.approx(theirs, rel=0.03)


@pytest.mark.parametrize("decoder", ["parallel", "autoregressive"])
@pytest.mark.parametrize("amp", ["auto", "fp16", "profile"])
@pytest.mark.usefixtures("previews")
def test_a_run_with_pictures_learns_and_moves_to_the_cpu(index, tmp_path, device, amp, decoder):
    outcome = train(
        index, tmp_path, {"decoder": decoder}, device=device, amp=amp, fused="try", epochs=4
    )
    assert outcome.curves[-1]["val_mel_loss"] < outcome.curves[0]["val_mel_loss"]
    assert (
        train(index, tmp_path, {"decoder": decoder}, resume="auto", epochs=5).metrics["epochs"] == 5
    )
    assert Voice.load(tmp_path / MODEL, device=device).predict(index.clips["phonemes"][0]).mel.size


def test_speech_matches_the_cpus(index, trained, device):
    made = Voice.load(trained).predict(index.clips["phonemes"][0])
    ours, theirs = (
        Voice.load(trained, device=name).vocode(made.mel, made.pitch) for name in (device, "cpu")
    )
    assert (ours.samples - theirs.samples).std() < 0.1 * theirs.samples.std()


def test_a_vocoders_losses_match_the_cpus(index, tmp_path, device):
    ours, theirs = (
        run(task(index, tmp_path, device=name, epochs=2), tmp_path, name).curves[-1]
        for name in (device, "cpu")
    )
    assert ours["val_mel_loss"] == pytest.approx(theirs["val_mel_loss"], rel=0.05)
