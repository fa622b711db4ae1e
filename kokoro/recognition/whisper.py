"""Speech recognition with Whisper, exactly as transformers runs it.

Error rates are reported from these transcripts, so nothing here may change what the model writes.
The model runs in 32-bit floats, on whole 30 s windows, with its own generation settings.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d

from kokoro.audio.io import Samples, read_audio
from kokoro.core.devices import choose_device
from kokoro.core.errors import KokoroError, require_extra
from kokoro.text.languages.codes import broad_code

log = logging.getLogger(__name__)

RATE = 16000
WINDOW = 30 * RATE
"""The most samples that Whisper takes at once."""

_REVISION = "whisper-3"  # Increase this when the same audio would get a different transcript.
_BATCHES_AHEAD = 8  # This many batches are read at once, to find clips of similar length.
_PROMPT_TOKENS = 4  # The start, the language, the task and "no timestamps".
# If this many final characters also occur earlier in a text, the model is repeating itself.
_LOOP_CHARACTERS = 40
_HUB_SECONDS = 10
_MODEL_FILES = ["*.json", "*.txt", "model.safetensors", "model-0*-of-*.safetensors"]


class Recognizer:
    """Transcribes speech in one language. The model is fetched and loaded on first use."""

    def __init__(
        self, name: str, batch_size: int = 8, device: str = "auto", language: str = "ru"
    ) -> None:
        self.name = name
        self.batch_size = batch_size
        self.device = choose_device(device)
        self.language = broad_code(language)
        self._loaded: dict[str, Any] = {}

    def in_language(self, language: str) -> "Recognizer":
        """A recogniser for another language, which shares the model with this recogniser."""
        other = copy(self)
        other.language = broad_code(language)
        return other

    @property
    def identity(self) -> str:
        """The cache key for transcripts. For a local model, it changes when the weights change."""
        files = sorted(Path(self.name).glob("*.safetensors"))
        stamps = [f"{file.stat().st_size}-{file.stat().st_mtime_ns}" for file in files]
        return " ".join([_REVISION, self.name, self.language, *stamps])

    def load(self) -> None:
        """Fetch and load the model now, to learn early whether that fails."""
        if not self._loaded:
            processor, model = load_model(self.name)
            self._loaded.update(processor=processor, model=model.to(self.device))
        if f"<|{self.language}|>" not in self._loaded["model"].generation_config.lang_to_id:
            raise KokoroError(
                f"The recogniser {self.name} can't be used: "
                f"it knows no language {self.language!r}.",
                "If another Whisper model does, set evaluate.recognizer to it.",
            )

    def transcribe(self, clips: Iterable[Samples]) -> Iterator[str]:
        """Yield the transcript of each 16 kHz clip, in order. Clips may have any length."""
        waiting = iter(clips)
        while ahead := list(islice(waiting, _BATCHES_AHEAD * self.batch_size)):
            yield from self._transcribe_clips(ahead)

    def languages_of(self, clips: Sequence[Samples]) -> list[str]:
        """Detect each clip's language from its first 30 s, and return the language codes."""
        self.load()
        tokens = self._loaded["model"].detect_language(encoder_outputs=self._encode(clips))
        names = self._loaded["processor"].tokenizer.convert_ids_to_tokens(tokens.tolist())
        return [name.strip("<|>") for name in names]

    def __call__(self, files: Sequence[Path]) -> Iterator[tuple[Path, str]]:
        """Yield each file with its transcript, the shortest files first."""
        # Sort the files by length here, so that each batch can be yielded as soon as it is done.
        files = sorted(files, key=lambda file: len(read_audio(file, RATE)[0]))
        for start in range(0, len(files), self.batch_size):
            batch = files[start : start + self.batch_size]
            clips = [read_audio(file, RATE)[0] for file in batch]
            yield from zip(batch, self._transcribe_clips(clips), strict=True)

    def _transcribe_clips(self, clips: Sequence[Samples]) -> list[str]:
        by_clip = [split_into_windows(clip) for clip in clips]
        windows = [window for clip in by_clip for window in clip]
        # Batch windows of similar length together, because a batch runs until its longest text
        # ends.
        order = sorted(range(len(windows)), key=lambda number: len(windows[number]))
        heard: dict[int, str] = {}
        for start in range(0, len(order), self.batch_size):
            batch = order[start : start + self.batch_size]
            heard.update(zip(batch, self._generate([windows[n] for n in batch]), strict=True))
        texts = (heard[number] for number in range(len(windows)))
        return [" ".join(islice(texts, len(clip))).strip() for clip in by_clip]

    def _generate(self, windows: Sequence[Samples]) -> Iterator[str]:
        self.load()
        processor, model = self._loaded["processor"], self._loaded["model"]
        with quiet_transformers():
            rows = model.generate(
                encoder_outputs=self._encode(windows), language=self.language, task="transcribe"
            )
            texts = [processor.decode(row, skip_special_tokens=True).strip() for row in rows]
        settings = model.generation_config
        for window, row, text in zip(windows, rows, texts, strict=True):
            is_full = (row != settings.pad_token_id).sum() >= settings.max_length - _PROMPT_TOKENS
            is_loop = text[-_LOOP_CHARACTERS:] in text[:-_LOOP_CHARACTERS]
            if is_full and not is_loop and len(window) > RATE:
                # The model writes at most 448 tokens, and one Georgian or Hindi letter takes up to
                # three tokens. Transcribe the speech in two halves, so that its end is not lost.
                cut = _quietest(window, len(window) // 3, 2 * len(window) // 3)
                text = " ".join(self._generate([window[:cut], window[cut:]]))
            yield text

    @torch.no_grad()
    def _encode(self, windows: Sequence[Samples]) -> Any:
        """Run the encoder on one window at a time, which takes much less memory than a batch."""
        from transformers.modeling_outputs import BaseModelOutput

        processor, encoder = self._loaded["processor"], self._loaded["model"].get_encoder()
        mels = processor(list(windows), sampling_rate=RATE, return_tensors="pt").input_features
        states = [encoder(mel).last_hidden_state for mel in mels.to(self.device).split(1)]
        return BaseModelOutput(torch.cat(states))


def split_into_windows(samples: Samples) -> list[Samples]:
    """Cut audio that is too long for Whisper at its quietest moments."""
    windows = []
    while len(samples) > WINDOW:
        cut = _quietest(samples[:WINDOW], WINDOW // 2, min(WINDOW, len(samples) - 2 * RATE))
        windows.append(samples[:cut])
        samples = samples[cut:]
    return [*windows, samples]


def _quietest(samples: Samples, start: int, end: int) -> int:
    """The middle of the quietest fifth of a second between two offsets."""
    power = uniform_filter1d(np.square(samples, dtype=np.float64), RATE // 5)
    return start + int(power[start:end].argmin())


def load_model(name: str) -> tuple[Any, Any]:
    """The processor and the network of a model on the Hugging Face hub, or in a folder."""
    require_extra("scores", "transformers")
    import transformers

    try:
        folder = fetch_model(name)
        with quiet_transformers():
            if transformers.AutoConfig.from_pretrained(folder).model_type != "whisper":
                raise ValueError("it is not a Whisper model")
            model = transformers.WhisperForConditionalGeneration.from_pretrained(folder)
            if not getattr(model.generation_config, "is_multilingual", False):
                raise ValueError("it knows only English")
            return transformers.WhisperProcessor.from_pretrained(folder), model.float().eval()
    except Exception as error:  # The hub, its HTTP client and the loaders share no base class.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise KokoroError(
            f"The recogniser {name} can't be loaded: {reason.rstrip('.')}.",
            "Check the connection, or set evaluate.recognizer to a Whisper model's folder.",
        ) from error


def fetch_model(name: str) -> Path:
    """Return the folder of the model, after downloading it if necessary."""
    import huggingface_hub as hub

    if Path(name).is_dir():
        return Path(name)
    weights = hub.try_to_load_from_cache(name, "model.safetensors")
    if isinstance(weights, str) and Path(weights).with_name("tokenizer.json").exists():
        return Path(weights).parent
    # Check the connection first. If the hub can't be reached, this request fails at once, whereas a
    # download would retry for minutes.
    hub.get_hf_file_metadata(hub.hf_hub_url(name, "config.json"), timeout=_HUB_SECONDS)
    log.info("Downloading the recogniser %s", name)
    return Path(str(hub.snapshot_download(name, allow_patterns=_MODEL_FILES)))


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide transformers' progress bars, and its warnings about Whisper's own settings."""
    from transformers.utils import logging as their_log

    verbosity, bars = their_log.get_verbosity(), their_log.is_progress_bar_enabled()
    their_log.set_verbosity_error()
    their_log.disable_progress_bar()
    try:
        yield
    finally:
        their_log.set_verbosity(verbosity)
        if bars:
            their_log.enable_progress_bar()
