import numpy as np


def laplacian(u, dx, dy):
    across = (np.roll(u, 1, axis=0) - 2 * u + np.roll(u, -1, axis=0)) / dx**2
    along = (np.roll(u, 1, axis=1) - 2 * u + np.roll(u, -1, axis=1)) / dy**2
    return across + along
