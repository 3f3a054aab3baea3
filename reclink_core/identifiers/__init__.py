"""What a set of identifiers is worth, and what it reveals."""
