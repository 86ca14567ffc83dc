def attempt(f, t, y, k1, h):
    k2 = f(t + h / 2, y + h / 2 * k1)
    k3 = f(t + 0.75 * h, y + 0.75 * h * k2)
    y_new = y + h * (2 * k1 + 3 * k2 + 4 * k3) / 9
    k4 = f(t + h, y_new)
    error = h * (-5 * k1 + 6 * k2 + 8 * k3 - 9 * k4) / 72
    return y_new, k4, error


def hermite(s, h, y0, f0, y1, f1):
    bulge = (1 - 2 * s) * (y1 - y0) + (s - 1) * h * f0 + s * h * f1
    return (1 - s) * y0 + s * y1 + s * (s - 1) * bulge
