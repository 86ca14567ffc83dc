use rule self_test as render with:
    wildcard_constraints:
        key=council.keys_of("render:draw", "render:report", "render:index"),
    resources:
        mem_mb=1000,
        runtime=10,


# A published folder is emptied before the run if it is not a copy of the current result.
rule publish_report:
    input:
        lambda wildcards: council.stored(wildcards.solver),
    output:
        page=report(
            "results/{solver}/report.html",
            caption="../report/solver.rst",
            category="Solvers",
            labels={"solver": "{solver}"},
        ),
        verdict="results/{solver}/verdict.json",
        junit="results/{solver}/junit.xml",
        summary="results/{solver}/summary.md",
    log:
        "results/store/{solver}/publish.log",
    wildcard_constraints:
        solver=council.solver_pattern,
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=200,
        runtime=5,
    params:
        publish=council.command("publish.py"),
    shell:
        "{params.publish:q} {input:q} {output.page:q} > {log:q} 2>&1"


use rule publish_report as publish_index with:
    input:
        lambda wildcards: council.stored(),
    output:
        page=report(
            "results/index.html",
            caption="../report/index.rst",
            category="Overview",
            labels={"page": "all solvers"},
        ),
    log:
        "results/store/_all/publish.log",


use rule publish_report as publish_table with:
    input:
        lambda wildcards: council.stored("tables", wildcards.table),
    output:
        page="results/tables/{table}/figures.json",
    log:
        "results/store/_tables/{table}/publish.log",
