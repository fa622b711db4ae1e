"""The saved voice, and speaking with it."""
