# Laid over unseen.yaml, so that its export does not repeat the noisy training audio.
systems: [mvn]
backends: [clean]
comparisons: []
