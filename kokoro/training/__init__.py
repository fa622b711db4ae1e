"""Batches, losses, safeguards, checkpoints and the training loop."""
