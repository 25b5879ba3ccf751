# snakemake --profile profiles/slurm
executor: slurm
jobs: 100
max-threads: 2  # the UBM and T use up to 4
latency-wait: 30
slurm-status-command: squeue  # works without an accounting database
slurm-init-seconds-before-status-checks: 2
default-resources:
  runtime: 720  # minutes
  # slurm_account: my-account
  # slurm_partition: my-partition
