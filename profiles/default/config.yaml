# Snakemake reads this by itself, unless another workflow profile is named.
cores: all
rerun-incomplete: true
# The DAG is nearly a chain, so solving for the best order takes longer than it saves.
scheduler: greedy
