"""Dates, times and amounts, read by one grammar whose words and rules are data."""
