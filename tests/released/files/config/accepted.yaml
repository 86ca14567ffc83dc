# Findings that are known and lived with: solver, then the finding's id as the report prints it.
# Each stays on show, and fails again past its bound or after an optional `expires: YYYY-MM-DD`.
tissue:
  validation/silicone-beam.101g.decay-rate:
    reason: >-
      One constant damper cannot match silicone at every load: it predicts a decay rate that falls
      as 1/mass, and the beam's falls far less. Under the heaviest load the model rings about three
      times too long.
    bound: 1.0 # |E| in 1/s
