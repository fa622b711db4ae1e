"""`python -m kokoro`, which is also what `torchrun -m kokoro` starts."""

from kokoro.cli.main import main

if __name__ == "__main__":
    main()
