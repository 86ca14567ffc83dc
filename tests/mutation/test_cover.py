"""The two figures beside the effective number of seats."""

import itertools

import numpy as np
import pytest

from council.mutation.cover import cover
from council.mutation.records import Column, Item, Matrix, Row
from council.mutation.summary import summarise


@pytest.mark.parametrize("seed", range(30))
def test_no_smaller_set_of_seats_catches_as_much(seed):
    random = np.random.default_rng(seed)
    catches = {seat: set(np.flatnonzero(random.random(12) < 0.45).tolist()) for seat in "abcdef"}
    every, fewest = set().union(*catches.values()), cover(catches).fewest
    assert set().union(*map(catches.get, fewest)) == every
    for fewer in itertools.combinations(catches.values(), len(fewest) - 1):
        assert set().union(*fewer) != every


def matrix(seats):
    """Seat a catches the first 30 faults of 50, b the next 15 and the first 10, and c as b does."""
    random, rows = np.random.default_rng(0), []
    for number in range(100):
        fault = number < 50
        by_b = number < 10 or 30 <= number < 45
        fails = {"a": number < 30, "b": by_b, "c": by_b, "coin": random.random() < 0.5}
        name = str(number)
        item = Item(id=name, kind="boundary" if fault else "twin", family="f", site=name, text="")
        votes = {seat: "F" if fails[seat] else "P" for seat in seats}
        rows.append(Row(item=item, truth="faulty" if fault else "correct", votes=votes))
    columns = [Column(seat=seat, checks=["check"], parent="P") for seat in seats]
    return Matrix(columns=columns, rows=rows, population=50)


def test_a_coin_changes_neither_figure():
    plain = summarise(matrix(["a", "b", "c"])).cover
    assert (plain.alone, plain.fewest) == ({"a": 20, "b": 0, "c": 0}, ["a", "b"])
    assert summarise(matrix(["a", "b", "c", "coin"])).cover == plain
