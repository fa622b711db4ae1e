"""Measuring a voice against held-out recordings."""
