"""What a crowd finds funny, learned from its ratings."""
