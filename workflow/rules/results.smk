rule results:
    input:
        planned("results", "inputs"),
    output:
        report(RESULTS / "report.html", category="Report"),
        report(RESULTS / "metrics.tsv", category="Tables"),
        report(RESULTS / "table1.md", category="Tables"),
        report(RESULTS / "provenance.json", category="Provenance"),
    log:
        WORK / "results/last.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
    params:
        job=planned("results", "job"),
        run=RUN_JOB,
    message:
        "tables, plots, score files and saved systems"
    shell:
        "{params.run:q} {params.job:q} {threads} {log:q}"


use rule results as export with:
    input:
        planned("export", "inputs"),
    output:
        RESULTS / "export/README.txt",
    log:
        WORK / "export/last.log",
    params:
        job=planned("export", "job"),
        run=RUN_JOB,
    message:
        "audio and trials as Kaldi folders"
