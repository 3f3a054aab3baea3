"""The longer tabs of the Identifiers page."""
