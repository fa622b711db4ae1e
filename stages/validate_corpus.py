"""The validate_corpus stage: `kokoro validate-corpus`."""

from kokoro.cli.running import run_command
from kokoro.cli.validate_corpus import validate_corpus

if __name__ == "__main__":
    run_command(validate_corpus)
