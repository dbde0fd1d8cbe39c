"""Figures over seeds, and the HTML report."""
