"""What domain.yaml may say, and reading it."""
