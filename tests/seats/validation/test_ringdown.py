import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from council.seats.validation.ringdown import ring_down

TIMES = np.arange(400) / 100


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    frequency=st.floats(0.8, 20),
    ratio=st.floats(0, 0.4),
    phase=st.floats(0, 6.28),
    level=st.floats(-10, 10),
    size=st.sampled_from([1e-6, 1, 1e3]),
)
def test_any_damped_sinusoid_is_read_exactly(frequency, ratio, phase, level, size):
    omega = 2 * np.pi * frequency
    trace = size * (level + np.exp(-ratio * omega * TIMES) * np.cos(omega * TIMES + phase))
    found = {name: value[0] for name, value in ring_down(TIMES, trace[None]).items()}
    assert found["frequency"] == pytest.approx(frequency, rel=1e-7)
    assert found["decay-rate"] == pytest.approx(ratio * omega, abs=1e-6)
    assert found["deflection"] == pytest.approx(size * level - trace[0], abs=1e-7 * size)


def test_noise_a_still_lead_in_and_a_long_tail_leave_no_bias():
    t = np.arange(2000) / 100
    since = np.maximum(t - 3, 0)
    noise = np.random.default_rng(0).normal(0, 0.03, (50, len(t)))
    found = ring_down(t, np.exp(-2 * since) * np.cos(30 * since) + noise)
    assert found["frequency"].mean() == pytest.approx(30 / (2 * np.pi), rel=1e-3)
    assert found["decay-rate"].mean() == pytest.approx(2, rel=0.01)


def test_what_does_not_oscillate_has_a_deflection_and_no_frequency():
    noise = np.random.default_rng(0).normal(0, 1e-3, len(TIMES))
    settling = 1 - np.exp(-5 * TIMES)
    found = ring_down(TIMES, np.array([settling, settling + noise, 0 * TIMES, noise]))
    assert np.isnan([found["frequency"], found["decay-rate"]]).all()
    assert found["deflection"] == pytest.approx([1, 1, 0, 0], abs=3e-3)
