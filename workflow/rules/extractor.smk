use rule audio as ubm with:
    input:
        spec("ubm", "inputs"),
    output:
        WORK / "ubm/{digest}.rec",
    log:
        WORK / "ubm/{digest}.log",
    threads: 4
    resources:
        mem_mb=spec("ubm", "memory_mb"),
    params:
        label=spec("ubm", "label"),
        run=RUN_JOB,


use rule audio as statistics with:
    input:
        spec("statistics", "inputs"),
    output:
        WORK / "statistics/{digest}.rec",
    log:
        WORK / "statistics/{digest}.log",
    threads: 1
    resources:
        mem_mb=spec("statistics", "memory_mb"),
    params:
        label=spec("statistics", "label"),
        run=RUN_JOB,


use rule audio as subspace with:
    input:
        spec("subspace", "inputs"),
    output:
        WORK / "subspace/{digest}.rec",
    log:
        WORK / "subspace/{digest}.log",
    threads: 4
    resources:
        mem_mb=spec("subspace", "memory_mb"),
    params:
        label=spec("subspace", "label"),
        run=RUN_JOB,


use rule audio as vectors with:
    input:
        spec("vectors", "inputs"),
    output:
        WORK / "vectors/{digest}.rec",
    log:
        WORK / "vectors/{digest}.log",
    threads: 1
    resources:
        mem_mb=spec("vectors", "memory_mb"),
    params:
        label=spec("vectors", "label"),
        run=RUN_JOB,
