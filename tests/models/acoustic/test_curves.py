import pytest
import torch

from kokoro.models.acoustic.curves import lower_peaks


def test_a_lowered_peak_keeps_its_round_top():
    curve = 3 * (-((torch.arange(121) - 60) / 10).square() / 2).exp()[None]
    lowered, top = lower_peaks(curve, 1.0)[0], slice(56, 65)
    assert lowered.max() == pytest.approx(1)
    torch.testing.assert_close(lowered[top], curve[0, top] - 2, atol=0.02, rtol=0)
    torch.testing.assert_close(lowered[:20], curve[0, :20])


@pytest.mark.parametrize("frames", [1, 2, 24, 300])
def test_nothing_stays_above_the_ceiling_and_nothing_is_raised(frames):
    curves = 2 * torch.randn(3, frames, generator=torch.Generator().manual_seed(frames))
    assert (lower_peaks(curves, -1.0) <= curves.clamp(max=-1) + 1e-5).all()
