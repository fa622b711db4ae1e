"""Keeps `python -m kokoro.inference.inference`, from the kokoro-ruslan scripts, working."""
