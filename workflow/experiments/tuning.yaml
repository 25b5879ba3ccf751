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
  - {name: mvn block UBM, base: mvn, overrides: {ubm.covariance: block}}
  - {name: mvn by sex, base: mvn, overrides: &by_sex {ubm.by_sex: true}}
  - {name: mvn no min. divergence, base: mvn, overrides: &plain_em {ivector.minimum_divergence: false}}
  - {name: mvn no shrinkage, base: mvn, overrides: &unshrunk {lda.shrinkage: 0, plda.shrinkage: 0}}
  - vts
  - {name: vts diagonal UBM, base: vts, overrides: {ubm.covariance: diagonal}}
  - {name: vts phase factor 0, base: vts, overrides: {vts.phase_factor: 0}}
  - {name: vts by sex, base: vts, overrides: *by_sex}
  - {name: vts no min. divergence, base: vts, overrides: *plain_em}
  - {name: vts no shrinkage, base: vts, overrides: *unshrunk}
  - svts
