"""Making the shipped parser: its training text, its network and its training."""
