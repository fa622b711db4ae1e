"""`kokoro cache` under its kokoro-ruslan name."""

from kokoro.cli.cache_manager import cache_manager
from kokoro.cli.running import run_command

if __name__ == "__main__":
    run_command(cache_manager)
