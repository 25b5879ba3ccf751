# NOT RUN. These are the sizes of Scheffer et al. (2011), for holders of the NIST data.
#
# In the manifest, put SRE 2004 to 2006, Switchboard-II and the SRE 2008 training speakers in the
# train split, the rest of SRE 2008 in dev, and SRE 2010 in eval. Give each segment its sex and its
# style (tel or int), and each interview NIST's word times (own_words, other_words). Name the
# conditions alike in both trial lists: each then gets its own fusion weights.
name: sre10-paper
corpus: {kind: manifest, path: data/nist/sre10.tsv, description: NIST SRE 2010}
trials: data/nist/sre10_trials.txt
dev_trials: data/nist/sre08_trials.txt
noise: {snrs: []}

ubm: {components: 1024, max_frames: 5000000}
jfa: {voices: 600, channels: 250, channel_sets: [tel, int], diagonal: 1, iterations: 10}
acoustic: {components: 64, max_frames: 5000000}
svm: {nuisance: 64, ngrams: 9000}
fusion: {snr_threshold: 15, word_threshold: 200}

systems:
  - {name: pros, base: pros, overrides: {ubm.components: 256, jfa: {voices: 100, channels: 50, channel_sets: [all]}}}
  - {name: sri1, base: sri1, overrides: &new_dcf {calibration.prior: 0.001}}
  - {name: sri2, base: sri2, overrides: *new_dcf}
