"""The train stage: `kokoro train`."""

from kokoro.cli.running import run_command
from kokoro.cli.train import train

if __name__ == "__main__":
    run_command(train)
