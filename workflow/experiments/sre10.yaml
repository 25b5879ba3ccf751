# SRI's NIST SRE 2010 system on LibriSpeech: `make sre10`.
name: sre10
corpus: {kind: librispeech, path: null}
librispeech: {segment_seconds: 60, shortest_seconds: 60, segments_per_chapter: 3}

conditions:
  - {name: long-long}
  - {name: long-short, test: {seconds: 10}}
  - name: mixed
    enrol: &mixed {snr: [clean, 20, 10, 5], seconds: [10, whole]}
    test: *mixed

# Chosen on held-out training speakers. sre10-paper.yaml has the paper's sizes.
ubm: {components: 256, max_frames: 600000}
jfa: {channels: 40, channel_sets: [clean, noisy]}
fusion: {word_threshold: 80}

systems:
  - cep
  - plp
  - foc
  - mllr
  - ngram
  - nasals
  - {name: pros, base: pros, overrides: {ubm.components: 32, jfa.channels: 5}}
  - sri1
  - sri2
comparisons: [[sri2, sri1]]
