"""The vocoder stage: `kokoro train-vocoder`."""

from kokoro.cli.running import run_command
from kokoro.cli.train_vocoder import train_vocoder

if __name__ == "__main__":
    run_command(train_vocoder)
