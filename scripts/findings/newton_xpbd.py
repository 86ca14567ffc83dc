"""Newton's XPBD: a dropped damper, and a stiff cloth that blows up. Needs `pip install newton`."""

import newton
import numpy as np
import warp as wp


def final_speeds(builder: newton.ModelBuilder, dt: float, steps: int) -> np.ndarray:
    model = builder.finalize(device="cpu")
    model.particle_grid = None
    solver = newton.solvers.SolverXPBD(model)
    now, then, control = model.state(), model.state(), model.control()
    for _ in range(steps):
        now.clear_forces()
        solver.step(now, then, control, None, dt)
        now, then = then, now
    return np.linalg.norm(now.particle_qd.numpy(), axis=1)


for stiffness in (1e-3, 0.0):
    pair = newton.ModelBuilder(gravity=(0.0, 0.0, 0.0))
    for side in (-1.0, 1.0):
        pair.add_particle(wp.vec3(side, 0, 0), wp.vec3(side, 0, 0), 1.0, radius=0.0)
    pair.add_spring(0, 1, stiffness, 2.0, 0.0)
    speed = final_speeds(pair, 0.01, 100).max()
    print(f"a damper with stiffness {stiffness}: 1 m/s becomes {speed:.3f}; e^-4 is 0.018")

cloth = newton.ModelBuilder(gravity=(0.0, 0.0, -9.81))
for node in range(36):
    place = wp.vec3(0.02 * (node % 6), 0.02 * (node // 6), 0)
    cloth.add_particle(place, wp.vec3(), 0.0 if node in (0, 5) else 0.001, radius=0.0)
for node in range(36):
    for across, down in ((1, 0), (0, 1), (1, 1)):
        if node % 6 + across < 6 and node // 6 + down < 6:
            cloth.add_spring(node, node + across + 6 * down, 1000.0, 0.1, 0.0)
print(f"a 6 x 6 cloth after 0.5 s at dt = 1/600: {final_speeds(cloth, 1 / 600, 300).max():.3g} m/s")
