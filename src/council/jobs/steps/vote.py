"""One seat's votes on one shard of the planted faults and twins."""

from __future__ import annotations

from council.contract.card import AnyCard
from council.jobs.voters import Voter, open_seat
from council.launcher import inside
from council.mutation.records import Labels, Votes
from council.mutation.shards import Shard
from council.mutation.voting import vote


def vote_on_shard(card: AnyCard, seat: Voter, shard: Shard, labels: list[Labels]) -> Votes:
    return vote(card, open_seat(seat, card.domain), shard, labels, inside.compiled())
