# The evidence for the default settings, from training speakers alone: half of those with several
# chapters are held out and scored. Each variant changes one setting.
name: tuning
corpus: {kind: librispeech, path: null, holdout: 0.5}
noise: {snrs: [8]}
backends: [clean]
ubm: {components: 256}
ivector: {dim: 200}

systems:
  - mvn
  - {name: mvn threshold 0.2, base: mvn, overrides: {features.speech_threshold: 0.2}}
  - {name: mvn by sex, base: mvn, overrides: &by_sex {ubm.by_sex: true}}
  - {name: mvn posterior scale 1, base: mvn, overrides: &unscaled {ivector.posterior_scale: 1}}
  - {name: mvn no min. divergence, base: mvn, overrides: &plain {ivector.minimum_divergence: false}}
  - {name: mvn no shrinkage, base: mvn, overrides: &unshrunk {lda.shrinkage: 0, plda.shrinkage: 0}}
  - vts
  - {name: vts threshold 0.4, base: vts, overrides: {features.speech_threshold: 0.4}}
  - {name: vts diagonal UBM, base: vts, overrides: {ubm.covariance: diagonal}}
  - {name: vts phase factor 0, base: vts, overrides: {vts.phase_factor: 0}}
  - {name: vts by sex, base: vts, overrides: *by_sex}
  - {name: vts posterior scale 1, base: vts, overrides: *unscaled}
  - {name: vts no min. divergence, base: vts, overrides: *plain}
  - {name: vts no shrinkage, base: vts, overrides: *unshrunk}
  - svts
