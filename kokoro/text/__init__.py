"""The Russian front end: normalisation, stress and phonemes."""
