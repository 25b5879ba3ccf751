# What each part of `robust` buys, on held-out training speakers. Each row adds one thing.
name: ablation
seed: 1
corpus: {kind: librispeech, path: null, holdout: 0.5}
conditions:
  - {name: clean}
  - {name: "8", enrol: {snr: 8}, test: {snr: 8}}
  - {name: 5 s test, test: {seconds: 5}}
noise: {training_snrs: [20, 15, 8]}
backends: [multistyle]
ubm: {components: 256}
ivector: {dim: 300, iterations: 4}

systems:
  - mvn
  - name: 14 cepstra
    base: mvn
    overrides: {features.cepstra: 14}
  - name: copies
    base: robust
    parts: [mel]
    overrides: {augmentation.speeds: [], calibration.side_information: false}
  - {name: speeds, base: robust, parts: [mel], overrides: &plain {calibration.side_information: false}}
  - {name: svts part, base: robust, parts: [mel, svts], overrides: *plain}
  - {name: linear part, base: robust, overrides: *plain}
  - robust

comparisons:
  - [14 cepstra, mvn]
  - [copies, 14 cepstra]
  - [speeds, copies]
  - [svts part, speeds]
  - [linear part, svts part]
  - [robust, linear part]
