# A job's path names a stored result that still holds, or else a new folder. So a result that exists
# is current, whatever the dates say, and the other rules differ from this one only in their jobs.
rule self_test:
    input:
        council.needs,
    output:
        "results/store/{owner}/{step}/{key}/result.json",
    log:
        "results/store/{owner}/{step}/{key}/log",
    wildcard_constraints:
        key=council.keys_of("self_test:probe_adapter"),
    conda:
        council.environment
    threads: 1
    resources:
        mem_mb=council.memory,
        runtime=15,
    params:
        run=council.command("run_job.py"),
    shell:
        "NUMBA_NUM_THREADS={threads} {params.run:q} {output:q} > {log:q} 2>&1"


use rule self_test as build with:
    wildcard_constraints:
        key=council.keys_of("build:build_solver"),
    resources:
        mem_mb=council.memory,
        runtime=60,


use rule self_test as examine with:
    wildcard_constraints:
        key=council.keys_of("examine:examine_solver"),
    resources:
        mem_mb=council.memory,
        runtime=60,


use rule self_test as validate with:
    wildcard_constraints:
        key=council.keys_of("validate:validate_solver"),
    resources:
        mem_mb=council.memory,
        runtime=120,


use rule self_test as sensitivity with:
    wildcard_constraints:
        key=council.keys_of("sensitivity:locate_error"),
    resources:
        mem_mb=council.memory,
        runtime=60,
