"""Text to acts, and acts to text."""
