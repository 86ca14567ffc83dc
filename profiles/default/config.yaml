# One broken adapter must not cost the other solvers their reports.
keep-going: true
show-failed-logs: true
# Keys decide what reruns, and results are written atomically. So Snakemake's own records add
# nothing, and its locks would only outlive a killed run.
rerun-triggers: mtime
ignore-incomplete: true
nolock: true
# The default scheduler starts a solver of integer programs for each choice.
scheduler: greedy
