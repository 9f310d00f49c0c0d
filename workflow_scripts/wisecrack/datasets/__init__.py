"""The papers' data sets: getting their files, and reading them as tables of captioned pictures."""
