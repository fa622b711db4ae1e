"""Finding, reading, checking and splitting a corpus."""
