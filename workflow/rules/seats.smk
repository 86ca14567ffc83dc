# A job's key is in its path, and its ticket lies beside its result. So a result that exists is
# current, whatever the dates say, and the other rules need only differ from this one in their jobs.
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
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        run=council.command("run_job.py"),
    shell:
        "NUMBA_NUM_THREADS={threads} {params.run:q} {output:q} > {log:q} 2>&1"


use rule self_test as examine with:
    wildcard_constraints:
        key=council.keys_of("examine:examine_solver"),
    resources:
        mem_mb=2000,
        runtime=60,


use rule self_test as validate with:
    wildcard_constraints:
        key=council.keys_of("validate:validate_solver"),
    resources:
        mem_mb=2000,
        runtime=120,


use rule self_test as sensitivity with:
    wildcard_constraints:
        key=council.keys_of("sensitivity:locate_error"),
    resources:
        mem_mb=2000,
        runtime=60,
