# Real engines and tissue-32 side by side, in results/index.html. PyBullet and pymunk come with the
# extra `engines`. Run: snakemake --cores 8 --configfile config/engines.yaml
solvers:
  mujoco-euler: {bundled: mujoco-euler}
  mujoco-rk4: {bundled: mujoco-rk4}
  mujoco-constrained: {bundled: mujoco-constrained}
  pybullet: {bundled: pybullet}
  pybullet-drag-free: {bundled: pybullet-drag-free}
  pymunk: {bundled: pymunk}
  pymunk-constrained: {bundled: pymunk-constrained}
  scipy-rk45: {bundled: scipy-rk45}
  tissue-32: {bundled: tissue-32, mutation: {steps: 100000000}}

# The adapters are thin, so few mutants of their source are worth the time. Raise this for more.
mutation: {steps: 400000}
