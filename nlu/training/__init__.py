"""Fitting the models to a domain. Most of these modules import torch."""
