import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kokoro.features.durations import frame_durations, loses_a_vowel


def test_boundaries_are_rounded_so_that_errors_do_not_add_up():
    ends = 0.014 * np.arange(1, 101)
    durations = frame_durations(["t"] * 100, ends, offset=0, frames=140, frame_rate=100)
    assert np.abs(np.cumsum(durations) - 100 * ends).max() <= 0.5


def test_trimming_comes_out_of_the_edge_pauses():
    tokens, ends = ["^", "d", "ˈa", "_", "t", ".", "$"], [1.0, 1.1, 1.3, 1.3, 1.4, 3.0, 3.0]
    assert frame_durations(tokens, ends, 0.9, 60, 100) == [10, 10, 20, 0, 10, 10, 0]


def test_phones_squeezed_at_either_end_borrow_from_their_neighbours():
    tokens, ends = ["^", "s", "ˈa", "s", "t", "$"], [0.0, 0.05, 0.4, 0.5, 0.6, 0.6]
    assert frame_durations(tokens, ends, 0.1, 20, 100) == [0, 1, 17, 1, 1, 0]


@given(
    tokens=st.lists(st.tuples(st.sampled_from("t_,"), st.floats(0, 0.2)), min_size=1, max_size=30),
    offset=st.floats(0, 1),
    frames=st.integers(1, 200),
)
def test_durations_fill_the_clip_and_give_each_phone_a_frame(tokens, offset, frames):
    phonemes, lengths = zip(*tokens, strict=True)
    durations = frame_durations(phonemes, np.cumsum(lengths), offset, frames, 86.13)
    if phonemes.count("t") > frames:
        assert durations is None
    else:
        assert sum(durations) == frames
        assert all(d >= (p == "t") for p, d in zip(phonemes, durations, strict=True))


def test_only_a_wholly_trimmed_vowel_counts_as_lost():
    tokens, ends = ["^", "ˈa", "t", "ə", "$"], [0.2, 0.4, 0.5, 0.7, 1.0]
    assert not loses_a_vowel(tokens, ends, offset=0.3, seconds=0.3)
    assert loses_a_vowel(tokens, ends, offset=0.45, seconds=0.5)
    assert loses_a_vowel(tokens, ends, offset=0.1, seconds=0.35)
