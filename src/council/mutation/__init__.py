"""Seat 4: plant faults and twins, label them without the seats, and take the seats' votes.

The solver under test is the *parent*. An *item* is one planted thing: a source mutant, a boundary
fault, a twin or a decoy. A *task* is a function of a solver: a probe of the labeller's, or a part
of a seat's plan.

An item takes four steps.

1. It is planned. `shards` divides the work into jobs, and `roster` draws each job's items. For
   source mutants, `sources` reads the parent's files, `sites` finds the places that can be edited,
   and `operators` lists the edits of each.
2. It is labelled. `labeller` compares its answers with the parent's, and says what it truly is.
   `growth` enlarges its probes while code stays unreached, and `unreached` names what is left.
3. It is voted on. `ballot` cuts a seat's short plan into parts, and `voting` puts them to the item.
4. It is counted. `matrix` joins the labels and votes, and `summary` makes a `power.Power` of them.

`records` holds what the steps hand on. `fresh` takes new boundary faults through them, for the
referee.

Steps 2 and 3 run their tasks by the same means.

- `parent` opens the parent, takes its baselines, and runs the items that wrap it. `remembering`
  reuses its answers for faults that leave a scene as it is.
- `runner` runs source mutants. `builds` imports the rewritten files, `switch` turns one edit on,
  and `native` does so inside numba's machine code.
- `isolation` keeps each item in a child process, `clock` says how long it may take, and `footprint`
  says whether the next item may share that process.
"""
