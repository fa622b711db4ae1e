"""Keeps `python -m kokoro.utils.cache_manager`, from the kokoro-ruslan scripts, working."""
