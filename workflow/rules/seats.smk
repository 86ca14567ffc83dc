# A job's path names a stored result that still holds, or else a new folder. So a result that exists
# is current, whatever the dates say, and the other rules differ from this one only in their jobs.
#
# Reads the card and the built solver. Makes the adapter's probes.
# All that judges the solver waits for it.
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


# Reads the card's `build` and what it compiles. Makes the files that the solver's other jobs see.
use rule self_test as build with:
    wildcard_constraints:
        key=council.keys_of("build:build_solver"),
    resources:
        mem_mb=council.memory,
        runtime=60,


# Reads the solver and one voting seat. Makes that seat's checks.
use rule self_test as examine with:
    wildcard_constraints:
        key=council.keys_of("examine:examine_solver"),
    resources:
        mem_mb=council.memory,
        runtime=60,


# Reads the solver and the seats' checks. Makes the smallest failing scene, and the suspect lines.
use rule self_test as diagnose with:
    wildcard_constraints:
        key=council.keys_of("diagnose:diagnose_solver"),
    resources:
        mem_mb=council.memory,
        runtime=60,


# Reads the solver, its experiments and the manufactured seat's outcome. Makes the comparisons.
use rule self_test as validate with:
    wildcard_constraints:
        key=council.keys_of("validate:validate_solver"),
    resources:
        mem_mb=council.memory,
        runtime=120,


# Reads the solver. Makes the study of where its error comes from.
use rule self_test as sensitivity with:
    wildcard_constraints:
        key=council.keys_of("sensitivity:locate_error"),
    resources:
        mem_mb=council.memory,
        runtime=60,


# Reads the solver and its experiments. Makes the study of what their figures depend on.
use rule self_test as influences with:
    wildcard_constraints:
        key=council.keys_of("validate:find_influences"),
    resources:
        mem_mb=council.memory,
        runtime=60,
