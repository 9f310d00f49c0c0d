"""Incongruity-resolution chain of thought (IRCoT) and its baselines."""
