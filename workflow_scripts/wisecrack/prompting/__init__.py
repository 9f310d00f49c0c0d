"""Prompts, chains of them, and the reading of replies."""
