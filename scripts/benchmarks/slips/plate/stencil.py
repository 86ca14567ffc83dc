from scipy.sparse import diags


def second_difference(size, spacing):
    return diags([1.0, -2.0, 1.0], [-1, 0, 1], shape=(size, size)) / spacing**2
