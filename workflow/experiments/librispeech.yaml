# The paper's Table 1 on real speech: `make librispeech`.
name: librispeech
corpus:
  kind: librispeech
  path: null            # a folder that holds the subsets; null downloads them

librispeech:
  # For all 960 hours, add train-clean-100, train-clean-360 and train-other-500, and take out
  # train-clean-5, which is a part of train-clean-100.
  train: [dev-clean, dev-other, train-clean-5]
  eval: [test-clean, test-other]  # speakers with one chapter here make babble instead
  babble_speakers: [118, 777, 1686, 1919, 3000, 3170, 3853, 5543]  # and so do these
  segment_seconds: 20   # a chapter's utterances are joined until they reach this
  shortest_seconds: 0   # a chapter with less than this is left out
  segments_per_chapter: null  # at most, for a share of the corpus
  url: https://www.openslr.org/resources
  md5: {}               # subset: checksum, for archives other than the official ones
  download_to: data/downloads

ubm: {components: 512}
ivector: {dim: 400}
lda: {dim: max}

systems:
  - mvn
  - vts
  - name: mvn-paper
    base: mvn
    overrides: &paper
      ubm: {covariance: diagonal, by_sex: true}
      vts: {phase_factor: 0}
      ivector: {minimum_divergence: false, posterior_scale: 1}
      lda: {shrinkage: 0}
      plda: {shrinkage: 0}
  - {name: vts-paper, base: vts, overrides: *paper}
