import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support import unavailable

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Under `dvc exp run` or a stage, this would send the tests' caches to the real project.
os.environ.pop("DVC_ROOT", None)


@pytest.fixture(scope="session")
def demo_source():
    """The unpacked Festival voice: wav/, lab/ and etc/txt.done.data."""
    from kokoro.corpus.demo import fetch_demo_source

    from kokoro.core.errors import KokoroError

    try:
        return fetch_demo_source()
    except KokoroError as error:
        unavailable(f"the demo corpus can't be fetched: {error.cause}")


@pytest.fixture(scope="session")
def small_corpus(demo_source, tmp_path_factory):
    """The 40 shortest demo clips, as metadata_demo.csv and wavs/. Copy it before changing it."""
    from kokoro.corpus.demo import write_demo_corpus

    folder = tmp_path_factory.mktemp("corpus") / "small"
    write_demo_corpus(demo_source, folder, shortest=40)
    return folder
