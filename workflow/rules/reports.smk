# Reads all of a solver's results. Makes its plots, then its verdict and pages, and last the index.
use rule self_test as render with:
    wildcard_constraints:
        key=council.keys_of("render:draw", "render:report", "render:index"),
    resources:
        mem_mb=1000,
        runtime=10,


# Reads a stored report. Makes its copies under fixed names.
# With `update`, Snakemake removes no file here. The script replaces only the council's own.
rule publish_report:
    input:
        lambda wildcards: council.stored(wildcards.solver),
    output:
        page=report(
            update("results/{solver}/report.html"),
            caption="../report/solver.rst",
            category="Solvers",
            labels={"solver": "{solver}"},
        ),
        verdict=update("results/{solver}/verdict.json"),
        junit=update("results/{solver}/junit.xml"),
        summary=update("results/{solver}/summary.md"),
    log:
        "results/store/{solver}/publish.log",
    wildcard_constraints:
        solver=council.solver_pattern,
    localrule: True
    conda:
        council.environment
    threads: 1
    resources:
        mem_mb=200,
        runtime=5,
    params:
        publish=council.command("publish.py"),
    shell:
        "{params.publish:q} {input:q} {output.page:q} > {log:q} 2>&1"


# Reads the stored index. Makes its copy.
use rule publish_report as publish_index with:
    input:
        lambda wildcards: council.stored(),
    output:
        page=report(
            update("results/index.html"),
            caption="../report/index.rst",
            category="Overview",
            labels={"page": "all solvers"},
        ),
    log:
        "results/store/_all/publish.log",


# Reads a table's stored figures. Makes their copies.
use rule publish_report as publish_table with:
    input:
        lambda wildcards: council.stored("tables", wildcards.table),
    output:
        page=update("results/tables/{table}/figures.json"),
    log:
        "results/store/_tables/{table}/publish.log",
