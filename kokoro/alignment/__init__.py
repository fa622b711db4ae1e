"""Finding each phoneme in its recording: the aligners, their scores and TextGrids."""
