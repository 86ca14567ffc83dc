WEIGHTS = (1 / 6, 1 / 3, 1 / 3, 1 / 6)
NODES = (0.0, 0.5, 0.5, 1.0)


def rk4(derivative, t, state, dt):
    change, slope = 0.0, 0.0
    for weight, node in zip(WEIGHTS, NODES, strict=True):
        slope = derivative(t + node * dt, state + node * dt * slope)
        change = change + weight * slope
    return state + dt * change
