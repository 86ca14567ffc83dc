"""MuJoCo: a body that slides on a level plane leaves it. Needs `pip install mujoco`."""

import mujoco

MODEL = """
<mujoco>
  <option timestep="{dt}" cone="{cone}"/>
  <default><geom friction="0.7 0 0" solref="{response} 1"/></default>
  <worldbody>
    <geom type="plane" size="0 0 1"/>
    <body pos="0 0 0.1">
      <joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/>
      <joint type="slide" axis="0 0 1"/><geom size="0.1" mass="1"/>
    </body>
  </worldbody>
</mujoco>
"""
SPEED = 3  # m/s


def slide(dt: float, response: float, cone: str, heading: tuple[float, float]) -> str:
    model = mujoco.MjModel.from_xml_string(MODEL.format(dt=dt, response=response, cone=cone))
    data = mujoco.MjData(model)
    data.qpos[2] = -1e-9
    data.qvel[:2] = SPEED * heading[0], SPEED * heading[1]
    highest = 0.0
    while data.time < 2:
        mujoco.mj_step(model, data)
        highest = max(highest, data.qpos[2])
    distance = (data.qpos[0] ** 2 + data.qpos[1] ** 2) ** 0.5
    return f"rises {1000 * highest:.2f} mm and slides {distance:.3f} m"


print(f"MuJoCo {mujoco.__version__}. Coulomb: rises 0 mm, slides {SPEED**2 / 2 / 0.7 / 9.81:.3f} m")
for dt, response in ((0.002, 0.02), (0.002, 0.004), (0.0002, 0.0004)):
    print(f"dt {dt}, time constant {response}:", slide(dt, response, "elliptic", (1, 0)))
for heading in ((1, 0), (0.5**0.5, 0.5**0.5)):
    print(f"pyramidal, heading {heading}:", slide(0.002, 0.02, "pyramidal", heading))
