# The default experiment: a small demo on synthetic speech. Edit it, or override any part of it with
# `snakemake --configfile FILE`. For real speech, raise the sizes of `ubm` and `ivector`.

name: demo              # tables and figures go to results/<name>/
seed: 0
work_dir: work          # intermediate files, shared by all experiments; safe to delete

corpus:
  kind: synthetic       # or librispeech, manifest, kaldi (docs/corpora.md)
  path: null            # the manifest, or the Kaldi or LibriSpeech folder
  description: null     # how tables, plots and saved systems name the corpus
  folders: null         # kaldi only: {train: [...], dev, eval, enrol, test, babble}
  holdout: null         # for tuning: evaluate on this share of the training speakers instead

synthetic: {train_speakers: 32, eval_speakers: 22, babble_speakers: 12, sessions: 4, seconds: 6}

trials: null            # a trial list; without one, evaluation segments of the same sex are paired
dev_trials: null        # the same for the dev split
enrolments: null        # lines of `model segment segment ...`, for the lists' enrolment ids
model: null             # a saved system to validate and recalibrate, in place of training

noise:
  snrs: [20, 15, 8]     # conditions besides `clean`, in dB on both sides; [] mixes in no noise
  training_snrs: null   # for the multistyle back end; null means those of the conditions
  recordings: null      # {train: [...], enrol: [...], test: [...]} replaces babble
  babble_streams: 16

# In place of noise.snrs. `noise` is babble, or a recording, whose first half goes to enrolments
# and second half to tests, or a list of recordings to draw from; `seconds` cuts the segment.
#   - {name: clean}
#   - {name: short noisy test, enrol: {}, test: {snr: 8, noise: babble, seconds: 5}}
#   - {name: mixed, test: {snr: [clean, 10], seconds: [3, whole]}}  # each segment draws its own
conditions: null

# mvn, vts, svts and robust; cep, foc, plp, nasals, mllr, ngram, pros, sri1 and sri2 (docs/sre10.md);
# variants and fusions of them; and other toolkits' embeddings or scores:
#   - {name: vts-power, base: vts, overrides: {vts: {phase_factor: 0}}}
#   - {name: both, base: fusion, parts: [mvn, vts]}
#   - {name: x-vector, base: embeddings, path: [exp/xvector.scp]}
systems: [mvn, vts]
backends: [clean, multistyle]
comparisons: []         # pairs of systems for a table of paired differences: [[vts, mvn]]

# Every combination, as one table and plot. The keys are snr, seconds and any of those below:
#   {ubm.components: [16, 32], ivector.dim: [20, 40], snr: [15, 0], seconds: [3, 6]}
sweep: null

segmentation:           # of the SRE 2010 systems, in seconds
  least_speech: 0.1     # the decoder's shortest stays
  least_pause: 0.2
  merge: 0.5            # speech this close is joined,
  pad: 0.04             # and then widened at both ends

recognition:
  model: openai/whisper-tiny.en  # a Whisper model on Hugging Face, or its folder
  padding_seconds: 2    # of silence after each window; 30 gives Whisper its full input, slowly
  words: []             # CTM files, in place of the recogniser
  phones: []            # and in place of forced alignment

# A system's `overrides` may change all that follows. docs/method.md lists where these values
# depart from the paper's.

features:
  cepstra: 20           # with C0; deltas and double deltas are added
  filters: 24
  low_hz: 20
  high_hz: 3700
  spacing: mel          # of the filters, or linear
  speech_threshold: auto  # of the way from the noise floor to the loud frames, in dB;
                          # auto is 0.2 for VTS, which models weak frames, and else 0.4

augmentation:           # random noisy copies of the training speech, for every model
  copies: 0             # at each speed
  speeds: []            # besides 1; each makes new speakers
  rooms: 0.4            # the share of copies with reverberation and another channel

ubm:
  components: 32        # the paper: 512
  covariance: auto      # diagonal, or block (full within each stream); auto is block for VTS only
  by_sex: false         # a UBM, T and back end for each sex
  iterations: 8
  variance_floor: 0.01  # of the variance over all frames
  max_frames: 1000000   # an even sample of the training speech

vts:
  phase_factor: 1       # 0 adds speech and noise as powers, 1 as magnitudes
  schedule: [means, covariances, means, means]  # what each iteration of the noise EM updates
  covariance_steps: 300  # at most, within one such iteration

ivector:
  dim: 40               # the paper: 400
  iterations: 5
  minimum_divergence: true
  posterior_scale: 0.2  # what a frame counts for, since neighbours are far from independent

lda:
  dim: max              # a number, or the widest that the training speakers allow; the paper: 200
  shrinkage: 0.7        # of the within-speaker covariance, towards a sphere

plda:
  iterations: 10
  shrinkage: 0.3        # of both covariances

calibration:
  prior: 0.5
  folds: 8              # of the evaluation speakers, when there is no dev split
  side_information: false  # let seconds of speech and estimated SNR move the slope and offset

jfa:
  voices: auto          # a seventh of the training speakers, or all of them if diagonal is 0
  channels: 10          # from each set
  channel_sets: [all]   # of the training speech: all, clean, noisy, or a `style` of the manifest
  diagonal: 4           # multiplies the estimate of D: 1 is the paper's, and 0 leaves it out
  iterations: 5
  cohort: all           # for ZT-norm, or matched: only speech like the condition's

acoustic:               # the phone models of plp and mllr
  components: 16        # for each phone
  max_frames: 600000    # to train each model on
  mllr_prior: 300       # precision of each entry of a transform, about the identity
  cmllr_prior: 300      # frames that count towards the identity

svm:
  cost: 10
  nuisance: 20          # axes of within-speaker variability that mllr removes
  ngrams: 9000          # at most

fusion:
  side_information: false  # an offset for each pair of SNR and word-count categories
  snr_threshold: 15     # estimated dB
  word_threshold: 200   # the paper's, for five-minute calls; put it between your short and long
  regularisation: 0.3   # prior precision of each offset
  combinations: 0       # also report the best sets of up to so many parts
