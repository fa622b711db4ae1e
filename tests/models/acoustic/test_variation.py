import numpy as np
import pytest
import torch

from kokoro.models.acoustic.variation import Variation, clip_new_peaks, lower_new_peaks
from kokoro.models.layers.blocks import StackShape
from kokoro.settings.model import ModelSettings
from kokoro.settings.train import TrainSettings
from kokoro.training.acoustic.initial_weights import new_model
from kokoro.training.acoustic.losses import AcousticObjective
from kokoro.training.acoustic.synthetic import synthetic_batch, synthetic_profile
from tests.models.acoustic.support import generate

# Three words, between the made-up profile's pauses 1 to 3.
TOKENS = [1, 10, 11, 12, 13, 3, 20, 21, 22, 3, 30, 31, 32, 33, 34, 2]


def lively_model():
    model = new_model(ModelSettings(preset="tiny"), synthetic_profile(), 0).eval()
    torch.nn.init.normal_(model.variation.stack.project_out.weight, std=0.5)
    return model


def test_it_learns_two_readings_and_gives_either_but_not_their_average():
    torch.manual_seed(0)
    flow = Variation(1, StackShape(width=24, blocks=1, kernel=7))
    optimizer = torch.optim.Adam(flow.parameters(), 1e-2)
    hints, present = torch.zeros(32, 4, 1), torch.ones(32, 4, dtype=torch.bool)
    readings = torch.tensor([-0.6, 0.6]).repeat(16)[:, None, None] * torch.tensor([0.0, 1.0])
    for _ in range(250):
        optimizer.zero_grad()
        seeds = torch.randint(10**6, (32,))
        flow.errors(readings.expand(-1, 4, -1), hints, present, seeds).mean().backward()
        optimizer.step()
    with torch.no_grad():
        pitches = flow.sample(hints, present, torch.arange(32))[..., 1].mean(1)
    assert (pitches.abs() > 0.4).float().mean() > 0.8
    assert 0.2 < (pitches > 0).float().mean() < 0.8


def test_the_seed_picks_the_reading_and_expressiveness_scales_it():
    model = lively_model()

    def mel(**options):
        return generate(model, TOKENS, **options).mel

    assert torch.equal(mel(seed=5), mel(seed=5))
    assert not torch.equal(mel(seed=5), mel(seed=6))
    assert mel(seed=2**63 - 1).isfinite().all()
    average = mel(seed=5, expressiveness=0)
    model.variation = None
    assert torch.equal(average, mel(seed=6))


def test_a_reading_is_wider_than_the_average_one_and_in_its_register():
    model = lively_model()
    torch.nn.init.zeros_(model.variation.stack.project_out.weight)
    model.variation.stack.project_out.bias.data[1] = 2  # it would raise every token alike
    model.predictors.frames.project_out.bias.data[1] = 9  # every frame is voiced
    average, reading = (
        generate(model, TOKENS, expressiveness=amount).pitch.log() for amount in (0, 1)
    )
    torch.testing.assert_close(reading.mean(), average.mean())
    assert 1.1 < reading.std() / average.std() < 1.3


@pytest.mark.parametrize("limit", [lower_new_peaks, clip_new_peaks])
@pytest.mark.parametrize(("average", "highest"), [(0.5, 1.8), (2.4, 2.4)])
def test_only_the_average_reading_may_peak_as_high_as_a_question(limit, average, highest):
    lively = 2.9 * torch.sin(torch.arange(200) / 20)[None]
    limited = limit(lively, torch.full_like(lively, average))
    assert limited.max() == pytest.approx(highest, abs=0.01)
    assert limited.min() == lively.min()


def test_no_seed_changes_which_phones_of_a_word_are_long():
    model = lively_model()
    average = generate(model, TOKENS, speed=0.25, expressiveness=0).durations
    paces = []
    for seed in range(20):
        made = generate(model, TOKENS, speed=0.25, seed=seed, expressiveness=2)
        for word in (slice(1, 5), slice(6, 9), slice(10, 15)):
            paces.append(made.durations[word].sum() / average[word].sum())
            rounding = 1 + 2 * paces[-1]
            assert (made.durations[word] - paces[-1] * average[word]).abs().max() <= rounding
    assert np.ptp(paces) > 0.2


def test_its_loss_reaches_no_other_weight():
    model, batch = lively_model(), synthetic_batch(2, 12, torch.device("cpu"))
    objective = AcousticObjective(TrainSettings(), model)
    column = list(objective.weights).index("variation_loss")
    objective.sums(model, batch, model(batch))[:, column].sum().backward()
    moved = {name for name, w in model.named_parameters() if w.grad is not None and w.grad.any()}
    assert {name.partition(".")[0] for name in moved} == {"variation"}
