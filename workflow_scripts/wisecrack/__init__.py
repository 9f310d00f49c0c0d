"""Funny captions that belong to the picture, and measures of whether they do."""
