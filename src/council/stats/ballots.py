"""A panel's votes as a matrix of label numbers, from a long data frame or a wide one."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from council.errors import InputError
from council.stats.dependence import MAX_MEMBERS
from council.stats.inputs import require_columns
from council.stats.kappa import LabelCodes

ABSTAIN = ("abstain", "abstained", "abstention", "na", "n/a", "#n/a", "nan")
MAX_LABELS = 2000  # a convention: more labels than this are probably measurements
MAX_PLACES = 200_000_000  # items times raters; a convention, which keeps the codes within 400 MB
_QUOTED_LABELS = 5  # in a message


@dataclass(frozen=True)
class Ballots:
    """Labels are compared as text, whatever their case, with 1.0 and True as 1.

    The labels in `ABSTAIN` are no vote. `abstain` adds to them, and `vote` takes from them. An
    empty `abstain` makes every label a vote.
    """

    raters: list[str]
    labels: list[str]
    codes: LabelCodes
    gold: NDArray[np.int16]  # (items,); -1 where the truth is not known
    abstentions: dict[str, int]  # by the word that was used

    @classmethod
    def from_wide(
        cls,
        votes: Any,
        gold: Any = None,
        abstain: Collection[str] | None = None,
        vote: Collection[str] = (),
    ) -> Ballots:
        """`votes` is an array or data frame (items, raters), with None or NaN for no vote."""
        import pandas as pd

        table = pd.DataFrame(votes)
        _require_size(*table.shape)
        truth = np.full(len(table), None) if gold is None else gold
        if np.shape(truth) != (len(table),):
            raise InputError(f"gold needs one entry for each of the {len(table)} items")
        columns = [column for _, column in table.items()]
        words = _abstentions(abstain, vote)
        labels, coded, truths, abstentions = _encode(columns, pd.Series(truth), words)
        raters = [str(name) for name in table]
        return cls(raters, labels, np.stack(coded, axis=1), truths, abstentions)

    @classmethod
    def from_long(
        cls, frame: Any, abstain: Collection[str] | None = None, vote: Collection[str] = ()
    ) -> Ballots:
        """From rows of `item`, `rater`, `label` and, optionally, `gold`."""
        require_columns(frame, "item", "rater", "label")
        item, items = frame["item"].factorize(sort=True)
        rater, raters = frame["rater"].factorize(sort=True)
        _require_size(len(items), len(raters))
        if min(item.min(), rater.min()) < 0 or frame.duplicated(["item", "rater"]).any():
            raise InputError("every row needs its item and rater, and each such pair one row")
        truth = frame["gold"] if "gold" in frame else frame["label"][:0]
        words = _abstentions(abstain, vote)
        labels, (votes,), truths, abstentions = _encode([frame["label"]], truth, words)
        codes = np.full((len(items), len(raters)), -1, np.int16)
        codes[item, rater] = votes

        # The last row of an item sets its gold label, and every other row must agree with it.
        gold = np.full(len(items), -1, np.int16)
        known = np.flatnonzero(truths >= 0)
        gold[item[known]] = truths[known]
        clash = known[gold[item[known]] != truths[known]]
        if len(clash):
            raise InputError(
                f"row {frame.index[clash[0]]} gives item {items[item[clash[0]]]} a gold label "
                "that a later row contradicts; give each item one"
            )
        return cls([str(name) for name in raters], labels, codes, gold, abstentions)


def _require_size(items: int, raters: int) -> None:
    if not items or raters < 2:
        raise InputError(f"a panel needs items and two or more raters; this has {raters}")
    if raters > MAX_MEMBERS or items * raters > MAX_PLACES:
        raise InputError(
            f"{items:,} items by {raters:,} raters are beyond the limits of {MAX_MEMBERS:,} raters "
            f"and {MAX_PLACES:,} in all; keep the raters with most votes"
        )


def _abstentions(abstain: Collection[str] | None, vote: Collection[str]) -> set[str]:
    """The words that are no vote."""
    words = set(ABSTAIN)
    if abstain is not None:
        if not len(abstain):
            return set()
        words.update(map(_word, abstain))
    return words - set(map(_word, vote))


def _encode(
    columns: Sequence[Any], gold: Any, no_vote: set[str]
) -> tuple[list[str], list[LabelCodes], LabelCodes, dict[str, int]]:
    """The labels, the codes of each column and of gold, and the abstentions by word."""
    votes = [_factorised(column) for column in columns]
    gold_codes, classes = _factorised(gold)
    cast: set[str] = set()
    for _, words in votes:
        cast.update(words)
    cast -= no_vote
    labels = sorted(cast.union(classes) - no_vote)
    if not cast:
        raise InputError("the panel has no votes but abstentions")
    if len(labels) > MAX_LABELS:
        raise InputError(
            f"the votes use more than the limit of {MAX_LABELS:,} labels; "
            "for measurements, use the kind `agreement`"
        )
    has_gold = bool(set(classes) - no_vote)
    if has_gold and cast.isdisjoint(classes) and len(cast) > 1:
        raise InputError(
            f"no vote is ever a gold label: the votes are {sorted(cast)[:_QUOTED_LABELS]} and "
            f"gold is {sorted(classes)[:_QUOTED_LABELS]}; use the same words for both"
        )

    label_codes = {label: index for index, label in enumerate(labels)}
    coded = [_recoded(codes, words, label_codes) for codes, words in votes]
    truths = _recoded(gold_codes, classes, label_codes)
    abstentions: dict[str, int] = {}
    for codes, words in votes:
        for index, word in enumerate(words):
            if word in no_vote:
                abstentions[word] = abstentions.get(word, 0) + int((codes == index).sum())
    return labels, coded, truths, dict(sorted(abstentions.items()))


def _recoded(codes: NDArray[np.int32], words: list[str], label_codes: dict[str, int]) -> LabelCodes:
    """From a column's own numbering of its `words` to the panel's numbering of its labels."""
    lookup = [label_codes.get(word, -1) for word in words]
    lookup.append(-1)  # a blank has the code -1, so it reads this last entry
    return np.array(lookup, np.int16)[codes]


def _factorised(column: Any) -> tuple[NDArray[np.int32], list[str]]:
    codes, values = column.factorize()
    return codes.astype(np.int32), [_word(value) for value in values]


def _word(label: object) -> str:
    if isinstance(label, bool | float | np.bool_ | np.floating) and float(label).is_integer():
        label = int(label)
    word = str(label).strip().casefold()
    return re.sub(r"^(-?\d+)\.0+$", r"\1", word)
