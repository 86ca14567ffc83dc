import numpy as np


def nodes(lo, hi, cells):
    x = np.linspace(lo, hi, cells + 1)
    h = (hi - lo) / (len(x) - 1)
    return x, h


def second_difference(count, h):
    matrix = np.zeros((count, count))
    inner = np.arange(1, count - 1)
    matrix[inner, inner - 1] = 1.0
    matrix[inner, inner] = -2.0
    matrix[inner, inner + 1] = 1.0
    return matrix / h**2
