"""The neural networks and their inputs, run without torch."""
