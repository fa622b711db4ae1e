"""The evaluate stage: `kokoro evaluate`."""

from kokoro.cli.evaluate import evaluate
from kokoro.cli.running import run_command

if __name__ == "__main__":
    run_command(evaluate)
