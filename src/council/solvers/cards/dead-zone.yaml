python: council.solvers.dead_zone
order: 1
scheme: semi-implicit
numbers: {position: 1.0e-4}
features: [tethers]
envelope: {position: 100, speed: 8, displacement: 0.2}
operating_point: {dt: 0.016666666666666666, mass: 1, stiffness: 232, damping: 8.96}
exact: [translation, axis-permutation, index-permutation, time-translation, repeat, restart]
