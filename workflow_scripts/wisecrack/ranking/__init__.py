"""Choosing among candidates: the pooled method, and the ranker that learns from a crowd."""
