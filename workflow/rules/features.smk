use rule audio as babble with:
    input:
        spec("babble", "inputs"),
    output:
        WORK / "babble/{digest}.rec",
    log:
        WORK / "babble/{digest}.log",
    threads: 1
    resources:
        mem_mb=spec("babble", "memory_mb"),
    params:
        label=spec("babble", "label"),
        run=RUN_JOB,


use rule audio as recordings with:
    input:
        spec("recordings", "inputs"),
    output:
        WORK / "recordings/{digest}.rec",
    log:
        WORK / "recordings/{digest}.log",
    threads: 1
    resources:
        mem_mb=spec("recordings", "memory_mb"),
    params:
        label=spec("recordings", "label"),
        run=RUN_JOB,


use rule audio as augmentation with:
    input:
        spec("augmentation", "inputs"),
    output:
        WORK / "augmentation/{digest}.rec",
    log:
        WORK / "augmentation/{digest}.log",
    threads: 1
    resources:
        mem_mb=spec("augmentation", "memory_mb"),
    params:
        label=spec("augmentation", "label"),
        run=RUN_JOB,


use rule audio as features with:
    input:
        spec("features", "inputs"),
    output:
        WORK / "features/{digest}.rec",
    log:
        WORK / "features/{digest}.log",
    threads: 1
    resources:
        mem_mb=spec("features", "memory_mb"),
    params:
        label=spec("features", "label"),
        run=RUN_JOB,
