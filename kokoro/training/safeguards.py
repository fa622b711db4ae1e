"""Noticing that training is going wrong."""

from dataclasses import asdict, dataclass
from typing import Any

from kokoro.core.errors import KokoroError
from kokoro.core.settings.train import TrainSettings


@dataclass
class _Record:
    average_norm: float = 0.0
    good_steps: int = 0
    explosions: int = 0
    skips: int = 0
    skips_in_a_row: int = 0
    rollbacks: int = 0


class Safeguards:
    """Judges by figures that all ranks share, so they all reach the same verdict."""

    def __init__(self, settings: TrainSettings) -> None:
        self.settings = settings
        self.record = _Record()

    def clip_limit(self, norm: float, warmed: float) -> float:
        """Note a finite step and return the norm to clip it to. `warmed` goes from 0 to 1."""
        rule, record = self.settings.explosion, self.record
        threshold = rule.first_floor + (rule.floor - rule.first_floor) * warmed
        if record.good_steps >= rule.after_steps:
            threshold = max(threshold, rule.factor * record.average_norm)
        # An explosion counts only up to the threshold, or it would hide the next one.
        weight = rule.smoothing if record.good_steps else 0.0
        record.average_norm = weight * record.average_norm + (1 - weight) * min(norm, threshold)
        record.good_steps += 1
        record.skips_in_a_row = 0
        if norm <= threshold:
            return self.settings.clip_norm
        record.explosions += 1
        return min(rule.clip_norm, self.settings.clip_norm)

    def note_skip(self) -> None:
        self.record.skips += 1
        self.record.skips_in_a_row += 1

    @property
    def wants_rollback(self) -> bool:
        return self.record.skips_in_a_row >= self.settings.max_skips

    def allow_rollback(self) -> int:
        """The number of the next rollback, if one is left."""
        if self.record.rollbacks >= self.settings.max_rollbacks:
            raise KokoroError(
                f"Training still gives NaN or infinite values after {self.record.rollbacks} "
                "rollbacks. The last good checkpoint is untouched.",
                "Lower train.lr, set train.amp to off, or add the clips named above to "
                "corpus.exclude; train.resume=auto then continues from that checkpoint.",
            )
        return self.record.rollbacks + 1

    def state_dict(self) -> dict[str, Any]:
        return asdict(self.record)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.record = _Record(**state)
