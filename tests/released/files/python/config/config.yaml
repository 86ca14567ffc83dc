# `council check mine` gives a verdict; `council run` adds planted faults, grades and the audit.
solvers:
  mine:
    python: solver.py
    order: 1
    numbers: float64  # float32, or fixed point: {position: 1.0e-6, velocity: 1.0e-6}
    features: [springs, tethers, force]  # also cubic, area, contact
    envelope: {position: 100, speed: 100}  # m and m/s: the council tests up to these
    operating_point: {dt: 0.00390625, mass: 1, stiffness: 100, damping: 4, length: 1}

# accepted: config/accepted.yaml  # findings that you have decided to live with
