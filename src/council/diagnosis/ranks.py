"""How common the slip is that an edit would undo. The search tries every line's low ranks first."""

from collections.abc import Iterator

TELLTALE = -1  # the code itself shows the slip, as a loop does that overwrites its sum
CHANGED = 0  # an operator or a number is wrong
EXCHANGED = 1  # one name stands for another, two stand in each other's place, or a copy is missing
REMOVED = 2  # a statement or a part of one should not be there, or an offset of 1 is missing
ADDED = 3  # something small is missing: a sign, a half, a step
ARRAY_ADDED = 4  # an array is missing as a factor or a term
FAR_FETCHED = 5  # so is one that has no name of its own yet

Edits = Iterator[tuple[int, str]]  # each with its rank
