"""The `pooled` method: the best of several methods' candidates."""
