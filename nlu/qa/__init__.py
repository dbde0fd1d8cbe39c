"""Question answering from the owner's FAQ and documents."""
