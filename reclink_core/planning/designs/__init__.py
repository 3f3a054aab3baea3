"""One power function for each study design."""
