# These are the longest jobs, and the audit and the referee wait for them, so they start first.
#
# Reads the solver. Makes one shard's planted faults and twins, each with the truth about it.
use rule self_test as label with:
    wildcard_constraints:
        key=council.keys_of("label:label_shard"),
    priority: 1
    resources:
        mem_mb=council.memory,
        runtime=120,


# Reads a numba solver. Makes its machine code with every edit switched in, which the labels use.
use rule self_test as compile_ahead with:
    wildcard_constraints:
        key=council.keys_of("label:compile_ahead"),
    priority: 2
    resources:
        mem_mb=council.memory,
        runtime=60,


# Reads the labels, the solver and the card's `tests`. Makes each test's outcome on each fault.
use rule self_test as own_tests with:
    wildcard_constraints:
        key=council.keys_of("own_tests:run_tests"),
    priority: 1
    resources:
        mem_mb=council.memory,
        runtime=240,


# Reads a shard's labels, the solver and one seat. Makes that seat's outcome on each item.
use rule self_test as vote with:
    wildcard_constraints:
        key=council.keys_of("vote:vote_on_shard"),
    priority: 1
    resources:
        mem_mb=council.memory,
        runtime=120,
