# council run --profile PATH/TO/profiles/slurm. Needs the extra `cluster`, and a shared file system.
# Each rule states its threads, memory and run time. Name your site's partition and account with
#   --default-resources slurm_partition=NAME slurm_account=NAME
executor: slurm
jobs: 64
local-cores: 2
latency-wait: 30
# `squeue` also works where the cluster keeps no accounting database.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
