"""The parts of the Fit files page."""
