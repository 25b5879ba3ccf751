SPEECH = ["segmentation", "recogniser", "words", "phones", "reference_times", "word_errors"]
JFA = ["acoustic", "frames", "mixtures", "sums", "jfa", "jfa_scores"]
SVM = ["mllr", "vocabulary", "ngrams", "svm_scores"]
FUSION = ["fusion", "combinations"]

for kind in SPEECH + JFA + SVM + FUSION:

    rule:
        name:
            kind
        input:
            spec(kind, "inputs"),
        output:
            WORK / kind / "{digest}.rec",
        log:
            WORK / kind / "{digest}.log",
        localrule: kind == "recogniser"  # a cluster's nodes may have no network
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=spec(kind, "memory_mb"),
        params:
            label=spec(kind, "label"),
            run=RUN_JOB,
        message:
            "{params.label}"
        shell:
            "{params.run:q} {output:q} {threads} {log:q}"
