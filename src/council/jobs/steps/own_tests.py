"""The user's own tests on the planted source faults."""

from __future__ import annotations

from council.contract.card import AnyCard
from council.jobs.context import JobContext
from council.launcher import inside
from council.mutation.matrix import assemble
from council.mutation.own_records import OwnTests, TestVotes
from council.mutation.own_summary import summarise_tests
from council.mutation.own_tests import vote_by_tests
from council.mutation.records import Labels, Votes


def run_tests(context: JobContext, card: AnyCard, labels: list[Labels]) -> TestVotes:
    return vote_by_tests(card, labels, inside.compiled(), context.progress)


def score_tests(tests: TestVotes, labels: list[Labels], votes: list[Votes]) -> OwnTests:
    return summarise_tests(tests, assemble(labels, votes))
