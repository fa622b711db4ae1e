"""The analyze stage: `kokoro analyze`."""

from kokoro.cli.analyze import analyze
from kokoro.cli.running import run_command

if __name__ == "__main__":
    run_command(analyze)
