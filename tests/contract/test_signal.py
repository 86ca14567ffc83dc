import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from council import Signal
from council.errors import InputError

TIMES = np.linspace(-1, 4, 41)
quick = settings(max_examples=30, derandomize=True, deadline=None)


@st.composite
def signals(draw):
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    pieces, degree = draw(st.integers(1, 4)), draw(st.integers(0, 4))
    return Signal(np.sort(rng.uniform(0, 3, pieces)), rng.normal(size=(pieces, degree + 1, 2, 3)))


def test_a_piece_starts_at_its_break_and_the_outer_pieces_go_on():
    signal = Signal([1, 2], np.array([[10, 1], [20, 2]]).reshape(2, 2, 1, 1) * np.ones(3))
    assert signal([0, 1.5, 2, 5])[:, 0, 0].tolist() == [9, 10.5, 20, 26]
    assert signal.rate([0, 2])[:, 0, 0].tolist() == [1, 2]


@quick
@given(signals())
def test_one_time_and_many_times_give_the_same_bits(signal):
    assert np.array_equal(signal(TIMES), [signal(t) for t in TIMES])
    assert np.array_equal(signal.rate(TIMES), [signal.rate(t) for t in TIMES])


@quick
@given(signals(), st.floats(1e-3, 0.1))
def test_what_was_asked_before_changes_no_bit_and_a_value_may_be_written_to(signal, dt):
    steps = dt * np.arange(250)
    stages = (steps[:, None] + dt * np.array([0, 0.5, 0.5, 1])).ravel()
    times = [*steps, *stages, *np.cumsum(np.full(250, dt)), *steps[1:] / 2, *-steps, *steps]
    for t, expected in zip(times, signal(times), strict=True):
        value = signal(t)
        assert value.tobytes() == expected.tobytes()
        value += 1


@quick
@given(signals(), signals())
def test_sums_delays_and_slowing_act_on_the_values(a, b):
    assert np.allclose((a + b)(TIMES), a(TIMES) + b(TIMES))
    assert np.allclose(a.delayed(0.3)(TIMES), a(TIMES - 0.3))
    assert np.allclose(a.slowed(3).rate(TIMES), a.rate(TIMES / 3) / 3)


def test_a_fit_reaches_round_off():
    def wave(t):
        return np.sin(3 * t)[:, None, None] * np.ones((1, 3))

    t = np.linspace(0, 2, 777)
    assert np.abs(Signal.fit(wave, 2, pieces=32)(t) - wave(t)).max() < 1e-14


def test_an_adapter_may_add_to_the_value_it_gets():
    signal = Signal.of("force", [0, 0, -9.81], 2)
    signal(0.0)[:] += 1
    assert signal(0.0).tolist() == [[0, 0, -9.81]] * 2


def test_breaks_must_increase():
    with pytest.raises(InputError, match="increasing"):
        Signal([1, 1], np.zeros((2, 1, 1, 3)))
