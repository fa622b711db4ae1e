"""The DVC stages: each calls one command of the library."""
