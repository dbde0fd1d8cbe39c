"""Measuring a policy against simulated users."""
