"""Measures of a set of captions."""
