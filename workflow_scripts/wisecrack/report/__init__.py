"""What people look at: the gallery and printed tables."""
