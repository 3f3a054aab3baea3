"""Dependence between fields: Bahadur's model, tests for it, and what it does to error rates."""
