"""The light distribution's wheel, run outside the checkout with only the libraries that it lists.

Those libraries are linked from this environment. `benchmarks.light_install` uses pip instead.
"""

import json
import os
import re
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import av
import onnxruntime  # noqa: F401 (this module is skipped on a Python that has no build of it)
import pytest
import soundfile
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

import kokoro as library
from kokoro.cli.main import LIGHT_COMMANDS
from tests.server.support import Served
from tests.support import ROOT, kokoro

LIGHT, FULL = (
    tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
    for folder in (ROOT / "lite", ROOT)
)
TEXTS = """\
Старый замок стоит на горе, а ключ от замка лежит у двери.
Ученик III класса купил 21 книгу и 2 iPhone в 1990-е. Ты *завтра* придёшь?
Все уже дома, и все равно электромонтер Верховенский не берет трубку.
Мама открыла Notepad и chipset.
"""
BOOK = """<?xml version="1.0" encoding="utf-8"?>
<FictionBook xmlns="http://www.gribuser.ru/xml/fictionbook/2.0"
  xmlns:l="http://www.w3.org/1999/xlink">
<description><title-info><book-title>Замок</book-title>
<coverpage><image l:href="#c"/></coverpage></title-info></description><body>
<section><title><p>Утро</p></title><p>Было 8 часов.</p></section>
<section><title><p>Вечер</p></title><p>Кто там?</p></section></body>
<binary id="c" content-type="image/gif">R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=</binary>
</FictionBook>"""


def build(builder, folder, output):
    (built,) = builder(str(folder)).build(directory=str(output), versions=["standard"])
    return built


def needed(requirements, extras=("",)):
    """The installed distributions that these requirements bring in."""
    for requirement in map(Requirement, requirements):
        marker = requirement.marker
        if marker is None or any(marker.evaluate({"extra": extra}) for extra in extras):
            try:
                yield (found := distribution(requirement.name))
            except PackageNotFoundError:
                pytest.fail(f"{requirement.name} is not a part of the full install")
            yield from needed(found.requires or (), ("", *requirement.extras))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build(WheelBuilder, ROOT / "lite", tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def site(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    for found in {it.name: it for it in needed(LIGHT["dependencies"])}.values():
        for name in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            if not (folder / name).exists():
                (folder / name).symlink_to(found.locate_file(name))
    return folder


@pytest.fixture
def start(site, packaged, tmp_path):
    """Start the light install's Python, in a folder that has анна.voice."""
    (tmp_path / "анна.voice").symlink_to(packaged / "анна.voice")
    environment = {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    return lambda *arguments: subprocess.Popen(
        [sys.executable, "-S", *map(str, arguments)],
        cwd=tmp_path,
        env=os.environ | environment,
        encoding="utf-8",
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    )


@pytest.fixture
def light(start):
    """Run the light install's command, and return what it printed."""

    def run(*arguments, ok=True, stdin=""):
        process = start("-m", "kokoro", *arguments)
        output, errors = process.communicate(stdin, timeout=300)
        assert (process.returncode == 0, "Traceback" in errors) == (ok, False), errors
        return output + errors

    return run


def test_it_asks_for_the_full_installs_versions_and_for_no_torch():
    def bounds(project):
        listed = [*project["dependencies"], *sum(project["optional-dependencies"].values(), [])]  # noqa: RUF017
        return {(it.name, it.specifier) for it in map(Requirement, listed)}

    assert bounds(LIGHT) < bounds(FULL)
    names = {it.name.lower() for it in needed(LIGHT["dependencies"])}
    assert {"onnxruntime", "pydantic_core"} < names
    assert names.isdisjoint({"torch", "scipy", "pandas", "numba", "dvc"})


def test_the_wheel_holds_the_librarys_own_files_and_no_weights(wheel):
    assert Path(wheel).name == f"kokoro_russian_lite-{library.__version__}-py3-none-any.whl"
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if ".dist-info/" not in name]
        assert all(archive.read(name) == (ROOT / name).read_bytes() for name in names)
    assert "kokoro/server/web/page/index.html" in names
    assert not [name for name in names if re.search(r"^kokoro/models/|\.pth$|\.pyc$", name)]


def test_the_source_archive_builds_the_same_wheel(wheel, tmp_path):
    with tarfile.open(build(SdistBuilder, ROOT / "lite", tmp_path)) as archive:
        archive.extractall(tmp_path / "source")
    again = build(WheelBuilder, next((tmp_path / "source").iterdir()), tmp_path)
    with zipfile.ZipFile(wheel) as first, zipfile.ZipFile(again) as second:
        assert sorted(first.namelist()) == sorted(second.namelist())


def test_python_speaks_with_no_torch(start, tmp_path):
    code = """
import importlib.util, kokoro
assert not importlib.util.find_spec("torch")
assert all(getattr(kokoro, name) for name in kokoro.__all__)
speech = kokoro.Voice.load("анна.voice").synthesize("Мама купила 2 книги?")
speech.save("a.flac")
print(*(word.stressed for word in speech.words))
"""
    assert start("-c", code).communicate() == ("Мам+а куп+ила дв+е кн+иги\n", "")
    assert soundfile.read(tmp_path / "a.flac")[0].std() > 0.01


def test_it_reads_a_text_as_the_full_install_does(light, packaged):
    full = kokoro("phonemize", "--json", "-m", "voice.pth", stdin=TEXTS, cwd=packaged).stdout
    assert light("phonemize", "--json", "-m", "анна.voice", stdin=TEXTS) == full
    assert "Мам+а" in full  # from the voice's lexicon


def test_it_makes_a_book_with_chapters_and_subtitles(light, tmp_path):
    (tmp_path / "book.fb2").write_text(BOOK, "utf-8")
    flags = ("-f", "book.fb2", "-o", "book.m4b", "--subtitles", "book.srt")
    printed = light("synthesize", "-m", "анна.voice", *flags)
    assert "no cover: Converting the book's cover needs the light install's extra" in printed
    with av.open(tmp_path / "book.m4b") as book:
        assert [it["metadata"]["title"] for it in book.chapters()] == ["Утро", "Вечер"]
    assert "Кто там?" in (tmp_path / "book.srt").read_text("utf-8")


def test_it_serves(start):
    with start("-m", "kokoro", "serve", "-m", "анна.voice", "--port", "0") as process:
        try:
            opening = "".join(process.stdout.readline() for _ in range(2))
            server = Served(None, int(re.search(r"//127\.0\.0\.1:(\d+)", opening)[1]), 0)
            assert b"<script" in server.ask(path="/").content
            answer = server.ask({"input": "Добрый вечер!"})
            assert (answer.status, answer.getheader("Content-Type")) == (200, "audio/mpeg")
            timed = server.ask({"input": "мама"}, "/v1/audio/timed-speech")
            assert json.loads(timed.content)["words"][0]["stressed"] == "мам+а"
        finally:
            process.kill()


def test_its_commands_have_help_and_the_others_say_what_they_need(light):
    listed = dict(re.findall(r"^  ([a-z][a-z-]+) +(.+)", light("--help"), re.MULTILINE))
    working = {name for name, text in listed.items() if text != "Needs the full install."}
    assert {"synthesize", "phonemize", "serve"} < working
    assert working <= {name.replace("_", "-") for name in LIGHT_COMMANDS}
    assert "`kokoro train` needs the full install" in light("train", "-S", "a=1", ok=False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("synthesize", "-t", "Да"), "kokoro export --format package"),
        (("serve", "--port", "0"), "kokoro export --format package"),
        (("phonemize", "Вечер"), "kokoro export --format package"),
        (("synthesize", "-t", "Да", "-m", "a.pdf"), "a.pdf is not a voice package"),
        (("synthesize", "-t", "Да", "-m", "hf://user/name"), "./lite[all]"),
        (("synthesize", "-f", "a.pdf", "-m", "анна.voice"), "./lite[all]"),
        (("synthesize", "-t", "Да", "--vocoder-path", "a.pdf"), "needs the full install"),
    ],
)
def test_what_it_lacks_is_explained(light, tmp_path, arguments, message):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.4\n")
    assert message in light(*arguments, ok=False)
