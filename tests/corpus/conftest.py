import logging

import pytest


@pytest.fixture
def log(caplog, monkeypatch):
    """What the library logs, even after a command has taken over its logger."""
    logger = logging.getLogger("kokoro")
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    monkeypatch.setattr(logger, "propagate", False)
    caplog.set_level(logging.INFO, logger="kokoro")
    return caplog
