"""What `init` guesses from a table."""
