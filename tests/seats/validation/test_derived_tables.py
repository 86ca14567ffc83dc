"""The bundled tables follow from the published recordings. Run this file to write them anew."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from experiments import BUNDLED, DATA, bundled, needs_data

from council.seats.validation.experiment import Experiment
from council.seats.validation.measurements import read_measurements

LOADS = {"0g": "gravity", "52g": "load52", "101g": "load101"}
STRAINS = (5, 10, 15, 20, 30, 40, 50)  # percent of 30 mm


def beam_table():
    beam = bundled("silicone-beam").model_dump()
    for measurand in beam["measurands"].values():
        measurand.update(floor=0, uncertainty=1)
    tips = [f"tip{marker}_x_mm" for marker in (1, 2, 3)]
    beam["recording"] = {"time": "t_s", "value": tips, "unit": "mm", "sign": -1}
    rows = {key: {} for key in product(LOADS, "ab")}
    for trial in "ab":
        for case, load in LOADS.items():
            file = DATA / f"experiments/silicone-beam-ringdown/beam_{load}_V2_{trial}.csv"
            beam["cases"][case]["recordings"] = [str(file)]
        for reading in read_measurements(Experiment.model_validate(beam)):
            name = reading.observable.name
            rows[reading.observable.case, trial] |= {
                name: reading.value[0],
                f"{name}-floor": reading.floor,
            }
    return pd.DataFrame(rows).T.rename_axis(["case", "trial"]).reset_index().round(4)


def phantom_table():
    rows = []
    for file in sorted((DATA / "experiments/ecoflex-phantom-compression").glob("*.csv")):
        for (series, repeat), test in pd.read_csv(file).groupby(["series", "repeat"]):
            tared = test.load_N - test.load_N.iloc[0]
            loads = {f"load-{s}": np.interp(0.3 * s, test.compression_mm, tared) for s in STRAINS}
            rows.append({"case": f"{file.stem}-{series}", "repeat": repeat, **loads})
    return pd.DataFrame(rows).round(3)


TABLES = {"silicone-beam.csv": beam_table, "ecoflex.csv": phantom_table}


@needs_data
@pytest.mark.parametrize("name", TABLES)
def test_the_bundled_table_is_what_the_recordings_give(name):
    pd.testing.assert_frame_equal(pd.read_csv(BUNDLED / name), TABLES[name](), atol=2e-4, rtol=0)


if __name__ == "__main__":
    for name, derive in TABLES.items():
        derive().to_csv(BUNDLED / name, index=False)
