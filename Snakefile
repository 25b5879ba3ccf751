from pathlib import Path

from vtspeaker.projects import ROOT


configfile: "config.yaml" if Path("config.yaml").exists() else ROOT / "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/extractor.smk"
include: "workflow/rules/scoring.smk"
include: "workflow/rules/sre10.smk"
include: "workflow/rules/results.smk"


rule all:
    default_target: True
    input:
        rules.results.output,
