import pytest

from tests.evaluation.project import build_project


@pytest.fixture(scope="session")
def project(small_corpus, tmp_path_factory):
    """Features of one training and one test clip, and an untrained voice. Don't change it."""
    return build_project(small_corpus, tmp_path_factory.mktemp("project"), ["train", "test"])
