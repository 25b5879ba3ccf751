checkpoint download:
    output:
        DOWNLOADS / "{subset}.unpacked",
    log:
        DOWNLOADS / "{subset}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        archive=lambda wildcards: experiment.archives[wildcards.subset],
        run=RUN_DOWNLOAD,
    shell:
        "{params.run:q} {params.archive:q} {output:q} 2>&1 | tee {log:q}"


rule audio:
    input:
        spec("audio", "inputs"),
    output:
        WORK / "audio/{digest}.rec",
    log:
        WORK / "audio/{digest}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=spec("audio", "memory_mb"),
    params:
        label=spec("audio", "label"),
        run=RUN_JOB,
    message:
        "{params.label}"
    shell:
        "{params.run:q} {output:q} {threads} {log:q}"


use rule audio as synthesis with:
    input:
        spec("synthesis", "inputs"),
    output:
        WORK / "synthesis/{digest}.rec",
    log:
        WORK / "synthesis/{digest}.log",
    threads: 1
    resources:
        mem_mb=spec("synthesis", "memory_mb"),
    params:
        label=spec("synthesis", "label"),
        run=RUN_JOB,
