import pytest

from council.contract.examine import examine
from council.domains.particles.seats import conservation, differential, manufactured, metamorphic
from council.transports.load import reference

_SEATS = [module.SEAT for module in (manufactured, metamorphic, conservation, differential)]


@pytest.fixture(scope="session")
def checks():
    """`checks(solver)` gives {"seat.id": Check}. Each plan and its references are made once.

    `only` names the checks to run, which spares the long scenes of the others.
    """
    plans = {}

    def run(solver, effort="short", seats=None, only=None):
        found = {}
        for seat in _SEATS:
            if seats is None or seat.name in seats:
                key = (seat.name, effort, solver.card.model_dump_json())
                if key not in plans:
                    plans[key] = list(seat.plan(solver.card, effort))
                trials = [t for t in plans[key] if not only or f"{seat.name}.{t.id}" in only]
                for check in examine(trials, solver, reference):
                    found[f"{seat.name}.{check.id}"] = check
        return found

    return run
