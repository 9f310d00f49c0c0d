# The jobs' environment under `--sdm conda`. The workflow adds pyproject.toml's libraries, at the versions
# of constraints.txt. A job imports wisecrack and Snakemake from the process that planned it.
channels: [conda-forge]
variables: {PYTHONNOUSERSITE: "1"}
dependencies:
  - python=3.14
  - pip
