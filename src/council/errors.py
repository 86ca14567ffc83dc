"""The errors that users meet. Each message names the place and the remedy."""


class InputError(ValueError):
    """A config, scene or table cannot be used as it is."""


class Unsupported(Exception):
    """A solver refuses a scene: it lacks a feature, or the scene is outside its envelope."""


class SolverError(Exception):
    """A solver raised, crashed or answered in the wrong shape."""

    traceback = ""  # through its own code and its libraries, where Python raised


class WrongStart(SolverError):
    """A solver's first row is not the start that it was given."""


class Runaway(SolverError):
    """A solver was stopped at its limit of processor time or memory."""


def plainly(error: Exception, message: str) -> Exception:
    """As one of these very classes, for another process, which cannot import a user's subclass."""
    kind = next(kind for kind in type(error).__mro__ if kind.__module__ == __name__)
    plain = kind(message)
    plain.traceback = getattr(error, "traceback", "")
    return plain
