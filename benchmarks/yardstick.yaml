# `robust` against Kaldi's recipe on the same audio and trials: `make yardstick`.
name: yardstick
corpus: {kind: librispeech, path: null}
noise: {training_snrs: [20, 15, 8]}
backends: [multistyle]

systems:
  - {name: robust, base: robust, overrides: {ubm.components: 256, ivector: {dim: 300, iterations: 4}}}
  - {name: kaldi 256x150, base: scores, path: work/kaldi/multistyle-256x150}
  - {name: kaldi 256x300, base: scores, path: work/kaldi/multistyle-256x300}
  - {name: kaldi 512x150, base: scores, path: work/kaldi/multistyle-512x150}
  - {name: kaldi augmented, base: scores, path: work/kaldi/augmented-256x300}
comparisons:
  - [robust, kaldi 256x150]
  - [robust, kaldi 256x300]
  - [robust, kaldi 512x150]
  - [robust, kaldi augmented]
