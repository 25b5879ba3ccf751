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

systems: [cep, plp, foc, mllr, ngram, nasals, pros, sri1, sri2]
