use rule self_test as audit with:
    wildcard_constraints:
        key=council.keys_of("audit:audit_matrix"),
    resources:
        mem_mb=2000,
        runtime=15,


use rule self_test as referee with:
    wildcard_constraints:
        key=council.keys_of("referee:grade_seat"),
    resources:
        mem_mb=council.memory,
        runtime=60,


use rule self_test as measure_engines with:
    wildcard_constraints:
        key=council.keys_of("engines:measure_engines"),
    resources:
        mem_mb=1000,
        runtime=15,


use rule self_test as compare_engines with:
    wildcard_constraints:
        key=council.keys_of("engines:compare_solver"),
    resources:
        mem_mb=council.memory,
        runtime=15,


use rule self_test as table with:
    wildcard_constraints:
        key=council.keys_of("table:write_table"),
    resources:
        mem_mb=4000,
        runtime=30,
