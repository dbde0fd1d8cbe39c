"""Constraints and counts, asked of a loaded domain."""
