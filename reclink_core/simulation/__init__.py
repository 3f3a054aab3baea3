"""Synthetic files and Monte Carlo studies."""
