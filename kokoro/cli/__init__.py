"""The commands. Only this package prints, reads params.yaml or exits."""
