# These are the longest jobs, and the audit and the referee wait for them, so they start first.
use rule self_test as label with:
    wildcard_constraints:
        key=council.keys_of("label:label_shard"),
    priority: 1
    resources:
        mem_mb=council.memory,
        runtime=120,


use rule self_test as vote with:
    wildcard_constraints:
        key=council.keys_of("vote:vote_on_shard"),
    priority: 1
    resources:
        mem_mb=council.memory,
        runtime=120,
