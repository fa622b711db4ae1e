"""`kokoro synthesize` under its kokoro-ruslan name."""

from kokoro.cli.running import run_command
from kokoro.cli.synthesize import synthesize

if __name__ == "__main__":
    run_command(synthesize)
