"""One class for each file of rules: what its rules need, and their jobs."""
