"""The multi-level mixture model, which links hospitals and their patients together."""
