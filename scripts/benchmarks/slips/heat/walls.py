def wall_terms(wall, place, time, width):
    """The ghost value is `own` times the cell's, plus `given`."""
    value = wall.value["u"](place, time)
    if wall.kind == "dirichlet":
        return -1.0, 2.0 * value
    return 1.0, width * value
