"""Selling time: when rows can be had, and what is still free."""
