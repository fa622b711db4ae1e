import pytest

from kokoro.audio.io import read_audio


@pytest.fixture(scope="session")
def speech(demo_source):
    """A real sentence of under five seconds, and its rate."""
    samples, rate = read_audio(demo_source / "wav" / "ru_0263.wav")
    samples.flags.writeable = False
    return samples, rate
