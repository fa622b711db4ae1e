import pytest

from kokoro.text.frontend import FrontEnd


@pytest.fixture(scope="session")
def front_end():
    return FrontEnd()
