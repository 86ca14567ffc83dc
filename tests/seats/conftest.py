import pytest

from council.contract.examine import examine
from council.seats import conservation, differential, manufactured, metamorphic
from council.solvers.load import reference

_SEATS = [module.SEAT for module in (manufactured, metamorphic, conservation, differential)]


@pytest.fixture(scope="session")
def checks():
    """`checks(solver)` gives {"seat.id": Check}. Each plan and its references are made once."""
    plans = {}

    def run(solver, effort="short", seats=None):
        found = {}
        for seat in _SEATS:
            if seats is None or seat.name in seats:
                key = (seat.name, effort, solver.card.model_dump_json())
                if key not in plans:
                    plans[key] = list(seat.plan(solver.card, effort))
                for check in examine(plans[key], solver, reference):
                    found[f"{seat.name}.{check.id}"] = check
        return found

    return run
