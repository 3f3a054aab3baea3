"""Comparing records and fitting linkage models."""
