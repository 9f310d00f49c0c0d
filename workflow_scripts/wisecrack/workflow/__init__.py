"""The only part that knows of Snakemake. What the Snakefile imports loads neither torch nor polars."""
