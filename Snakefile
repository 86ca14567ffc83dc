from snakemake.utils import min_version

from council.jobs.snakefile import open_workflow

min_version("9.27")

council = open_workflow(workflow, config)


report: "workflow/report/workflow.rst"


rule all:
    input:
        council.targets,


include: "workflow/rules/seats.smk"
include: "workflow/rules/mutation.smk"
include: "workflow/rules/audit.smk"
include: "workflow/rules/reports.smk"


onerror:
    council.salvage()
