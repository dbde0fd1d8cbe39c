"""Data generation: labelled utterances for training, and the text of simulated users."""
