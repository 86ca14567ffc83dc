title: Ecoflex phantoms in compression, as a spring with a cubic term
credit: >-
  Dawood, Zhang, Osman, Suulker, Abdulali, Angelmahr and Althoefer (2026), "Hyperelastic
  Characterisation of Silicone Tissue Phantoms: A Parametric Database with Model Selection and
  Inverse Design Framework", Queen Mary University of London. Data:
  abubakardawood/tissue-phantom-material-database on GitHub, CC BY 4.0; reduced to the figures here.
provenance: >-
  Each row is one test's load, less its first reading, interpolated at each strain of the 30 mm
  cylinder. Series A calibrates, up to 20% strain, and series B validates. A series seems to be one
  specimen, so u_D leaves out the scatter between specimens. The split and the requirement were
  chosen with the data in view, so this is no blind test.
tier: unit
phenomena: [small-strain compression, strain stiffening]

table: ecoflex.csv

# The specimen is a spring between two platens, each on a stiff load cell. The upper one is driven
# slowly against the cells' own ringing, so the platens' mass and the damping leave the load alone.
scene:
  duration: 0.5
  dt: 0.0009765625
  nodes:
    - mass: 4
      tether: {stiffness: 100000, damping: 1000}
    - mass: 4
      position: [0.03, 0, 0]
      velocity: [-0.048, 0, 0]
      tether:
        {stiffness: 100000, damping: 1000, anchor: [0.03, 0, 0], anchor_velocity: [-0.048, 0, 0]}
  springs:
    - {ends: [0, 1], rest_length: 0.03, stiffness: k, cubic: q}

parameters:
  k_EF10_100T: {guess: 500, unit: N/m}
  q_EF10_100T: {guess: 1500000, unit: N/m³}
  k_EF10_50T: {guess: 1000, unit: N/m}
  q_EF10_50T: {guess: 3000000, unit: N/m³}
  k_EF10_0T: {guess: 4000, unit: N/m}
  q_EF10_0T: {guess: 12000000, unit: N/m³}
  k_EF30_0T: {guess: 7000, unit: N/m}
  q_EF30_0T: {guess: 21000000, unit: N/m³}
  k_EF50_0T: {guess: 11000, unit: N/m}
  q_EF50_0T: {guess: 33000000, unit: N/m³}

# Loads by strain. The intended use ends at 20%; the rest show where the law stops serving.
measurands:
  load-5: &load {kind: force, unit: N, node: 1, relative_to: 0, depth: 0.0015}
  load-10: {<<: *load, depth: 0.003}
  load-15: {<<: *load, depth: 0.0045}
  load-20: {<<: *load, depth: 0.006}
  load-30: {<<: *load, depth: 0.009, intended: false}
  load-40: {<<: *load, depth: 0.012, intended: false}
  load-50: {<<: *load, depth: 0.015, intended: false}

# Each name is the Ecoflex grade, the percentage of thinner and the series.
cases:
  EF10_100T-A: &A
    role: calibration
    measurands: [load-5, load-10, load-15, load-20]
    set: {k: k_EF10_100T, q: q_EF10_100T}
  EF10_50T-A: {<<: *A, set: {k: k_EF10_50T, q: q_EF10_50T}}
  EF10_0T-A: {<<: *A, set: {k: k_EF10_0T, q: q_EF10_0T}}
  EF30_0T-A: {<<: *A, set: {k: k_EF30_0T, q: q_EF30_0T}}
  EF50_0T-A: {<<: *A, set: {k: k_EF50_0T, q: q_EF50_0T}}
  EF10_100T-B: &B
    role: validation
    measurands: [load-10, load-20, load-30, load-40, load-50]
    set: {k: k_EF10_100T, q: q_EF10_100T}
  EF10_50T-B: {<<: *B, set: {k: k_EF10_50T, q: q_EF10_50T}}
  EF10_0T-B: {<<: *B, set: {k: k_EF10_0T, q: q_EF10_0T}}
  EF30_0T-B: {<<: *B, set: {k: k_EF30_0T, q: q_EF30_0T}}
  EF50_0T-B: {<<: *B, set: {k: k_EF50_0T, q: q_EF50_0T}}

requirement:
  relative: 0.2
  origin: convention
  reason: >-
    Two specimens of one recipe differ by up to 8.5%, so a model of one cannot be held to much less
    than twice that on the other.
