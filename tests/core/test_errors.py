import sys

import pytest

from kokoro.core import errors


@pytest.mark.parametrize(
    ("version", "fix"),
    [((3, 14), "pip install 'kokoro-russian[export]'"), ((3, 15), "Python 3.14")],
)
def test_the_fix_for_a_missing_onnxruntime_works_on_this_python(monkeypatch, version, fix):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    monkeypatch.setattr(sys, "version_info", version)
    with pytest.raises(errors.KokoroError) as raised:
        errors.require_extra("export", "onnxruntime")
    assert fix in raised.value.fix
