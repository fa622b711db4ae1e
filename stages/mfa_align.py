"""The mfa_align stage: `kokoro mfa-align`."""

from kokoro.cli.mfa_align import mfa_align
from kokoro.cli.running import run_command

if __name__ == "__main__":
    run_command(mfa_align)
