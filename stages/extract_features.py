"""The extract_features stage: `kokoro extract-features`."""

from kokoro.cli.extract_features import extract_features
from kokoro.cli.running import run_command

if __name__ == "__main__":
    run_command(extract_features)
