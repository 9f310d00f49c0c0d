# snakemake --profile profiles/slurm results/table2.csv
# Copy this folder and edit it for your site; docs/cluster.md has more. No change here reruns a rule.
executor: slurm
jobs: 32
# For local rules: the downloads, and merges.
local-cores: 2
# Seconds to wait for a node's file to show on a network file system.
latency-wait: 60
# Each retry asks for more memory and time, and finds the work of the last one in the cache.
retries: 2

default-resources:
  # What the site has. Rules that run a model work out their own requests from these.
  gpus_per_node: 4  # 0: models run on the CPU
  mb_per_gpu: 80000
  model_threads: 8  # for each GPU, or for a model job without one
  most_minutes: 1440  # the longest job that the partition takes

  # slurm_account: my-project
  # slurm_partition: gpu

  # For the other rules.
  mem_mb: 2000 * attempt
  runtime: 30 * attempt
  # A job's GPUs must be in one machine.
  nodes: 1
