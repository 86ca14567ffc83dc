show-failed-logs: true
# The default scheduler starts a solver of integer programs for each choice.
scheduler: greedy
