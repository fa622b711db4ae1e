"""What every other package builds on: settings, errors, hashing, files, progress, devices."""
