# `robust` beside the paper's two systems: `make robust`. benchmarks/ sets it against Kaldi.
name: robust
corpus: {kind: librispeech, path: null}
ubm: {components: 512}
ivector: {dim: 400}

systems:
  - mvn
  - vts
  - {name: robust, base: robust, overrides: {ubm.components: 256, ivector: {dim: 300, iterations: 4}}}
comparisons: [[robust, mvn], [robust, vts]]
