"""Charts, sentences and the report."""
