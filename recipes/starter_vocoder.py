"""Train the full-band blend vocoder that ships with the library.

    python -m recipes.starter_vocoder FOLDER kokoro/models/vocoder/starter.pth

FOLDER is what `recipes.starter_speech` wrote. Training starts from the shipped weights for the 8
kHz mel. No evaluation model, such as DNSMOS, is used in training.
"""

import sys
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from kokoro.core.devices import keep_freed_memory
from kokoro.models.vocoder.blend import PRESETS, BlendVocoder
from kokoro.models.vocoder.starter import load_starter
from kokoro.settings.audio import HIFIGAN_MEL, AudioSettings
from kokoro.training.optim.ema import AveragedWeights
from kokoro.training.optim.muon import Muon
from kokoro.training.vocoder.losses import RESOLUTIONS, Segments, VocoderObjective

AUDIO = AudioSettings()
STEPS, RATE, REFINER_RATE = 24000, 1e-3, 3e-3
# Strong critics improve women's voices, but they cost PESQ. So the last steps use the usual weight.
STRONG_CRITICS, LAST_STEPS = 1.0, 600
ONSETS = (256, 64, 48, 48)
"""One more spectrogram for the losses. It shows when bursts and onsets occur."""
SEGMENTS, FRAMES = 5, 72
# Each source's share of the training segments. Recorded mels teach the vocoder to follow detail.
# Predicted mels teach it to add the detail that they lack.
SHARES = {
    ("women", "mel"): 0.13,
    ("men", "mel"): 0.17,
    ("perturbed", "mel"): 0.17,
    ("voices", "mel"): 0.3,
    ("demo", "mel"): 0.05,
    ("demo", "predicted"): 0.18,
}


def widened(narrow: BlendVocoder) -> BlendVocoder:
    """A full-band network, initialised with the weights of `narrow`, which has fewer bands."""
    network = BlendVocoder(PRESETS["small"], AUDIO)
    new, old, known = network.state_dict(), narrow.state_dict(), narrow.audio.n_mels
    *per_band, others = old["stack.project_in.weight"].split(known, dim=1)
    per_band = [F.pad(columns, (0, AUDIO.n_mels - known)) for columns in per_band]
    old["stack.project_in.weight"] = torch.cat([*per_band, others], dim=1)
    for key in ("stack.project_out.weight", "stack.project_out.bias"):
        ours, theirs = (weights[key].unflatten(0, (network.parts, -1)) for weights in (new, old))
        shares = theirs[:, narrow.bands :]
        ours[:, :known] = theirs[:, :known]
        ours[:, known : network.bands] = theirs[:, known - 1 : known]
        ours[:, network.bands : network.bands + shares.shape[1]] = shares
        old[key] = ours.flatten(0, 1)
    network.load_state_dict(new | old)
    return network


def draw(speech: dict[str, np.ndarray], random: np.random.Generator) -> Segments:
    rows, hop = [], AUDIO.hop_length
    for group, mel in random.choice(list(SHARES), SEGMENTS, p=list(SHARES.values())):
        start = random.integers(len(speech[f"{group}_pitch"]) - FRAMES)
        frames, samples = slice(start, start + FRAMES), slice(start * hop, (start + FRAMES) * hop)
        parts = ((mel, frames), ("pitch", frames), ("samples", samples))
        rows.append([speech[f"{group}_{name}"][part] for name, part in parts])
    return Segments(*(torch.from_numpy(np.stack(arrays)) for arrays in zip(*rows, strict=True)))


def main(folder: Path, output: Path) -> None:
    keep_freed_memory()
    torch.manual_seed(0)
    speech = {file.stem: np.load(file, mmap_mode="r") for file in folder.glob("*.npy")}
    network = widened(load_starter(HIFIGAN_MEL))
    objective = VocoderObjective(AUDIO, (*RESOLUTIONS, ONSETS))
    average, random = AveragedWeights(network, 0.99), np.random.default_rng(0)
    inner = [network.stack.project_in.weight, *network.stack.blocks.parameters()]
    matrices = [weight for weight in inner if weight.ndim == 2]
    muon = Muon([{"params": [it], "weight_decay": 0.03} for it in matrices], torch.float32)
    refiner = list(network.refine.parameters())
    others = [weight for weight in network.parameters() if weight not in {*matrices, *refiner}]
    critics = {"params": objective.parameters(), "betas": (0.8, 0.98)}
    adam = torch.optim.Adam([{"params": others}, {"params": refiner}, critics], RATE, (0.9, 0.98))
    strong, recent = objective.weights | {"adversarial_loss": STRONG_CRITICS}, torch.zeros(3)

    for step in range(1, STEPS + 1):
        batch = draw(speech, random)
        losses = objective.sums(network, batch, objective.predict(network, batch)).mean(0) / FRAMES
        network.zero_grad()
        objective.zero_grad()
        weights = strong if step <= STEPS - LAST_STEPS else objective.weights
        (losses @ torch.tensor(list(weights.values()))).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        schedule = min(step / 30, 1.02 - step / STEPS)
        for group in (adam.param_groups[0], *muon.param_groups):
            group["lr"] = RATE * schedule
        adam.param_groups[1]["lr"] = REFINER_RATE * schedule
        adam.step()
        muon.step()
        average.update(step)
        recent += losses.detach() / 100
        if step % 100 == 0:
            print(step, dict(zip(objective.weights, recent.tolist(), strict=True)), flush=True)
            torch.save(average.model.state_dict(), output)
            recent.zero_()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
