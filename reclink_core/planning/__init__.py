"""Plans, threshold curves, efficiency and sample size."""
