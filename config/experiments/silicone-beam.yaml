title: Silicone cantilever ring-down
credit: >-
  Dubied, Michelis, Spielberg and Katzschmann, "Sim-to-Real for Soft Robots using Differentiable
  FEM: Recipes for Meshing, Damping, and Actuation", arXiv:2201.12560. Data: srl-ethz/diffPD_sim2real
  on GitHub, MIT licence, © 2021 Soft Robotics Lab, ETH Zürich.
provenance: >-
  Each row is a damped sinusoid fitted to 2 s of the mean height of three tip markers. A floor is
  half the figure's range over 1 s, 2 s and the whole recording. The uncertainties are ours. The
  split and the requirement were chosen with the data in view, so this is no blind test.
tier: benchmark
phenomena: [elastic vibration, viscous damping, sag under load]

table: silicone-beam.csv

# The beam as one tethered mass. x points down, and the tip is let go at x = 0.
scene:
  duration: 1
  nodes:
    - mass: beam_mass + load
      force: [beam_weight + load * g, 0, 0]
      tether: {stiffness: stiffness, damping: damping}

inputs:
  g: 9.80709
  # The source gives both 101 g and 102 g.
  heaviest: {value: 0.1015, uncertainty: 0.0006, distribution: uniform}

parameters:
  beam_mass: {guess: 0.025, unit: kg}
  beam_weight: {guess: 0.4, unit: N}
  stiffness: {guess: 50, unit: N/m}
  damping: {guess: 0.15, unit: N·s/m}

measurands:
  frequency: {kind: frequency, unit: Hz, window: 2, floor: frequency-floor}
  decay-rate: {kind: decay-rate, unit: 1/s, window: 2, floor: decay-rate-floor}
  sag: {kind: deflection, unit: mm, window: 2, floor: sag-floor}

cases:
  0g: {role: calibration, set: {load: 0}}
  52g: {role: calibration, set: {load: 0.052}}
  101g: {role: validation, set: {load: heaviest}}

requirement:
  relative: 0.1
  origin: convention
  reason: A tenth is a customary bar for a lumped model of the very specimen that calibrated it.
