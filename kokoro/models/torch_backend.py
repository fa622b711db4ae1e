"""The back end that runs a voice's networks in torch."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kokoro.core.devices import choose_device, is_out_of_memory
from kokoro.core.errors import brief
from kokoro.core.hashing import hash_values
from kokoro.core.sources import LIBRARY, hash_sources
from kokoro.models.acoustic.decoder import Conditions
from kokoro.models.acoustic.inference import MelGenerator, resized
from kokoro.models.acoustic.model import AcousticModel
from kokoro.models.layers.frozen import frozen
from kokoro.models.pth import read_newest
from kokoro.models.vocoder.vocoders import Vocoder
from kokoro.models.vocoder_file import vocoder_for
from kokoro.models.voice_file import build_model
from kokoro.settings.vocoder import VocoderSettings
from kokoro.voice.backend import AudioStream, Prediction
from kokoro.voice.folder import Weights, voice_files
from kokoro.voice.options import StopRule
from kokoro.voice.streaming import GrowingMel
from kokoro.voice.utterance import NumpyUtterance, Utterance

_FIRST_PROCESS = os.getpid()
_SOUND_CODE = ("audio", "models", "voice")  # the packages that decide how phonemes sound


class TorchBackend:
    """Implements `kokoro.voice.backend.Backend`. Don't change the weights after creating it."""

    def __init__(self, model: AcousticModel, vocoder: Vocoder) -> None:
        vocoder.require(model.profile.audio)
        self.model, self.vocoder = model, vocoder
        self.profile, self.vocoder_settings = model.profile, vocoder.settings
        self.has_stop_token = model.stop_head is not None
        self.has_variation = model.variation is not None
        self._generator = frozen(MelGenerator(model, vocoder.settings.contrast))

    @classmethod
    def load(
        cls, path: Path, vocoder: VocoderSettings | None, device: str, weights: Weights
    ) -> Self:
        """`Voice.load` describes the arguments."""
        _survive_fork()
        where = choose_device(device)
        file, contents = read_newest(voice_files(path))
        model = build_model(contents, weights, file).to(where)
        return cls(model, vocoder_for(contents, file, vocoder, where))

    @property
    def fingerprint(self) -> str:
        weights = hashlib.sha256()
        for network in (self.model, self.vocoder.network):
            for tensor in network.state_dict().values():
                weights.update(tensor.cpu().numpy().tobytes())
        return hash_values(
            weights.hexdigest(),
            self.model.architecture,
            self.model.postprocessing,
            self.profile.model_dump(mode="json", exclude={"lexicon"}),
            self.vocoder_settings.model_dump(mode="json", exclude={"path"}),
            hash_sources(file for name in _SOUND_CODE for file in (LIBRARY / name).rglob("*.py")),
            torch.__version__,
        )

    @property
    def threads(self) -> int:
        return torch.get_num_threads() if self._generator.device.type == "cpu" else 1

    def set_threads(self, count: int) -> None:
        torch.set_num_threads(count)

    def stream(self, utterance: NumpyUtterance, stop: StopRule) -> AudioStream:
        with _running():
            mel = LazyMel(self._generator, self._generator.tensors(utterance), stop)
        durations = mel.prosody.durations.cpu().numpy()
        return AudioStream(
            chunks=self._chunks(mel, int(utterance.seed[0])),
            token_ends=durations.cumsum().clip(max=len(mel.pitch)),
            log_energy=mel.prosody.log_energy.cpu().numpy().repeat(durations),
            stopped=mel.stopped,
        )

    def predict(self, utterance: NumpyUtterance, stop: StopRule) -> Prediction[NDArray[Any]]:
        with _running():
            made = self._generator(self._generator.tensors(utterance), stop)
        mel, pitch, durations = (tensor.cpu().numpy() for tensor in made[:3])
        return Prediction(mel, pitch, durations, made.stopped)

    def vocode(
        self, mel: NDArray[np.float32], pitch: NDArray[np.float32], seed: int
    ) -> NDArray[np.float32]:
        with _running():
            return self.vocoder(
                torch.tensor(mel).float(), torch.tensor(pitch).float(), seed
            ).numpy()

    def _chunks(self, mel: "LazyMel", seed: int) -> Iterator[NDArray[np.float32]]:
        pieces = self.vocoder.pieces(mel.until, mel.pitch, seed)
        while True:
            # Yield outside this block, so that the caller's code doesn't run in inference mode.
            with _running():
                piece = next(pieces, None)
            if piece is None:
                return
            yield piece.numpy()


class LazyMel:
    """An utterance's mel, decoded only as far as the vocoder has asked for it.

    A decoder with attention, or the autoregressive one, must make all the frames at once.
    """

    def __init__(
        self, generator: MelGenerator, utterance: Utterance[Tensor], stop: StopRule
    ) -> None:
        self.prosody = prosody = generator.prosody(utterance)
        self.pitch, self.stopped = prosody.pitch, True
        self.until: Callable[[int], Tensor]
        """Gives the first frames, [frames, n_mels]."""

        def decode(frames: slice) -> Tensor:
            window = Conditions(*(part[:, frames] for part in prosody.conditions))
            return generator.decode(window, utterance.speaker)[0]

        if generator.reach is None:
            mel, self.stopped = generator.decode(prosody.conditions, utterance.speaker, stop)
            self.pitch, self.until = resized(prosody.pitch, len(mel)), lambda count: mel[:count]
        else:
            self.until = GrowingMel(decode, generator.reach, torch.cat).until


@contextmanager
def _running() -> Iterator[None]:
    """Run without gradients, and raise Python's `MemoryError` if the device runs out of memory."""
    _survive_fork()
    try:
        with torch.inference_mode():
            yield
    except RuntimeError as error:
        if is_out_of_memory(error):
            raise MemoryError(brief(error)) from error
        raise


def _survive_fork() -> None:
    """Use one thread in a forked process.

    A forked child has none of torch's worker threads, and would wait for them for ever.
    """
    if os.getpid() != _FIRST_PROCESS:
        torch.set_num_threads(1)
