use rule audio as backend with:
    input:
        spec("backend", "inputs"),
    output:
        WORK / "backend/{digest}.rec",
    log:
        WORK / "backend/{digest}.log",
    threads: 1
    resources:
        mem_mb=spec("backend", "memory_mb"),
    params:
        label=spec("backend", "label"),
        run=RUN_JOB,


use rule audio as scores with:
    input:
        spec("scores", "inputs"),
    output:
        WORK / "scores/{digest}.rec",
    log:
        WORK / "scores/{digest}.log",
    threads: 1
    resources:
        mem_mb=spec("scores", "memory_mb"),
    params:
        label=spec("scores", "label"),
        run=RUN_JOB,


use rule audio as calibration with:
    input:
        spec("calibration", "inputs"),
    output:
        WORK / "calibration/{digest}.rec",
    log:
        WORK / "calibration/{digest}.log",
    threads: 1
    resources:
        mem_mb=spec("calibration", "memory_mb"),
    params:
        label=spec("calibration", "label"),
        run=RUN_JOB,


use rule audio as metrics with:
    input:
        spec("metrics", "inputs"),
    output:
        WORK / "metrics/{digest}.rec",
    log:
        WORK / "metrics/{digest}.log",
    threads: 1
    resources:
        mem_mb=spec("metrics", "memory_mb"),
    params:
        label=spec("metrics", "label"),
        run=RUN_JOB,
