solvers:
  jolt29: &jolt
    command: [node, adapter.mjs, jolt29]
    order: 1
    numbers: float32
    hidden_state: true
    features: [gravity, plane]
  jolt30: {<<: *jolt, command: [node, adapter.mjs, jolt30]}
