# NOT RUN. These are the settings of Lei, Burget and Scheffer (2013), for holders of the NIST data.
#
# The paper trains T on SRE 2004 to 2006, Switchboard and Fisher, and the UBM on the SRE 2004 and
# 2005 part of that; here both train on the whole train split. It evaluates on a part of the PRISM
# set. List those segments, with their sexes, in the manifest, and PRISM's noises below.
name: paper
corpus: {kind: manifest, path: data/nist/segments.tsv, description: PRISM}
trials: data/nist/trials.txt
noise:
  snrs: [20, 15, 8]
  recordings:
    train: [data/nist/noise/train.wav]
    enrol: [data/nist/noise/enrol.wav]
    test: [data/nist/noise/test.wav]

systems: [mvn, vts]
backends: [clean, multistyle]
features: {cepstra: 20}
ubm: {components: 512, covariance: diagonal, by_sex: true}
vts: {phase_factor: 0, schedule: [means, covariances, means, means]}
ivector: {dim: 400, iterations: 5, minimum_divergence: false, posterior_scale: 1}
lda: {dim: 200, shrinkage: 0}
plda: {shrinkage: 0}
