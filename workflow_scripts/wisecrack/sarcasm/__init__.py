"""Sarcastic captions: the EGRM paper (Ruan et al., 2022) and its baselines."""
