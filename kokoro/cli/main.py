"""The `kokoro` command."""

from kokoro.cli import cache
from kokoro.cli.analyze import analyze
from kokoro.cli.compare import compare
from kokoro.cli.demo_corpus import demo_corpus
from kokoro.cli.doctor import doctor
from kokoro.cli.evaluate import evaluate
from kokoro.cli.export import export
from kokoro.cli.extract_features import extract_features
from kokoro.cli.fingerprint import fingerprint
from kokoro.cli.init import init
from kokoro.cli.install_mfa import install_mfa
from kokoro.cli.mfa_align import mfa_align
from kokoro.cli.phonemize import phonemize
from kokoro.cli.running import new_app, run
from kokoro.cli.settings import settings
from kokoro.cli.synthesize import synthesize
from kokoro.cli.train import train
from kokoro.cli.train_vocoder import train_vocoder, tune_vocoder
from kokoro.cli.validate_corpus import validate_corpus

app = new_app("Turn Russian recordings into a text-to-speech voice.")
for command in (
    *(init, validate_corpus, mfa_align, extract_features, train, evaluate, analyze),
    *(train_vocoder, tune_vocoder, synthesize, export, phonemize, compare),
    *(demo_corpus, install_mfa, doctor, settings),
):
    app.command()(command)
app.command(hidden=True)(fingerprint)
app.add_typer(cache.app, name="cache")


def main() -> None:
    run(app)
