use rule self_test as label with:
    wildcard_constraints:
        key=council.keys_of("labels:label_shard"),
    resources:
        mem_mb=2000,
        runtime=120,


use rule self_test as vote with:
    wildcard_constraints:
        key=council.keys_of("votes:vote_on_shard"),
    resources:
        mem_mb=2000,
        runtime=120,
