"""Print the training report: python scripts/analyze_training_regression.py --model DIR"""

from kokoro.cli.analyze import print_report
from kokoro.cli.running import run_command

if __name__ == "__main__":
    run_command(print_report)
