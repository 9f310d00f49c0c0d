"""What the Snakefile knows: the settings, and what each rule needs. Imports neither torch nor polars."""
