"""A DVC project of your own, outside this repository."""
