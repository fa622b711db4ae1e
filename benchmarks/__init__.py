"""Speed, memory and accuracy against their targets. Run each as `python -m benchmarks.NAME`."""
