"""Where each phoneme lies in its recording."""
