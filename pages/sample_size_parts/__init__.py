"""The inputs and the tabs of the Sample size page."""
