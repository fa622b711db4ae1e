from pathlib import Path

import pytest

from kokoro.core.errors import KokoroError
from kokoro.text.frontend import FrontEnd
from kokoro.text.lexicon import read_lexicon
from tests.support import ROOT


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, encoding="utf-8"):
        (tmp_path / "words.txt").write_bytes(text.encode(encoding))
        return read_lexicon(tmp_path / "words.txt")

    return write_and_read


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1251", "koi8-r", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "тв+орог\nНато = н+ата\n",
        "# мои слова\r\n\r\n тв+орог  # так\r\nнато\tн+ата",
        'тво+рог;\r"нато";"на+та"\r',
        "ТВОРОГ|тв+орог\nнато,н+ата",
        "творог тв+орог\nнато - н+ата",
    ],
)
def test_untidy_files_read_as_clean(read, text, encoding):
    assert read(text, encoding) == {"творог": "тв+орог", "нато": "н+ата"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("творог", "no stress"),
        ("usb = usb", "not Russian"),
        ("дом = д+м", "not Russian"),
        ("дом =", "one word or one pair"),
        ("а = б = в", "one word or one pair"),
        ("м+ама, п+апа", "two words"),
        ("зам+ок", "differently from line 1"),
        ("я" * 400, "longer"),
    ],
)
def test_a_bad_line_is_named(read, line, cause):
    with pytest.raises(KokoroError, match=f"words.txt, line 2, .*{cause}"):
        read(f"з+амок\n{line}")


def test_only_the_default_file_may_be_absent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_lexicon(Path("lexicon.txt")) == {}
    with pytest.raises(KokoroError, match=r"lexikon\.txt"):
        read_lexicon(Path("lexikon.txt"))


def test_the_examples_in_the_projects_lexicon_are_valid(read):
    lines = (ROOT / "lexicon.txt").read_text(encoding="utf-8").splitlines()
    examples = [line[4:].split("  ")[0] for line in lines if line.startswith("#   ")]
    assert len(read("\n".join(examples))) == len(examples) > 0


@pytest.mark.parametrize(
    ("entry", "text", "stressed"),
    [
        ("ул. = ул", "На ул. Мира", "На +ул М+ира"),
        ("Xiaomi = ся+оми", "Это XIAOMI.", "+Это ся+оми."),
        ("東京 = т+окио", "Это 東京", "+Это т+окио"),
        ("МИР = +эм +и +эр", "МИР, мир", "+эм +и +эр, м+ир"),
        ("старый зам+ок", "Старый замок", "Ст+арый зам+ок"),
        ("свёкла", "Свекла", "Св+ёкла"),
        ("аф+ера", "афера", "аф+ера"),
        ("кр+асно", "красно-белый", "кр+асно-б+елый"),
    ],
)
def test_entries_apply(read, entry, text, stressed):
    assert FrontEnd(lexicon=read(entry)).process(text).stressed == stressed
