# `council check mine` gives a verdict; `council run` adds planted faults, grades and the audit.
solvers:
  mine:
    domain: ode
    python: solver.py
    order: 4
    backward: true  # the times may decrease
    # adaptive: true  # it chooses its own steps, to meet the problem's rtol and atol
    # dense_order: 3  # of its interpolant, if it is adaptive
    # hidden_state: true  # a multistep method
    # stability: stiff  # or A, or L

# accepted: config/accepted.yaml  # findings that you have decided to live with
