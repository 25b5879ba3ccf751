# VTS at four times the paper's components and one and a half times its dimensions:
# `make large MANIFEST=segments.tsv`.
name: large
corpus: {kind: manifest, path: data/speech/segments.tsv}
noise: {snrs: [8]}
systems: [vts]
backends: [clean]
ubm: {components: 2048}
ivector: {dim: 600}
