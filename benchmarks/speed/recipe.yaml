# The experiment that `make bench` times from audio to table, with and without `vts`.
name: recipe
corpus: {kind: librispeech, path: ../LibriSpeech, description: a part of LibriSpeech}
ubm: {components: 512}
ivector: {dim: 400}
backends: [multistyle]
systems: [mvn]
