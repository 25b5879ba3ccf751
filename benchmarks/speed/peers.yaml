# The peers of `make bench`. Those in peers.txt are installed without their dependencies.
channels: [conda-forge, nodefaults]
dependencies:
  - kaldi=5.5.1172=cpu*
  - libblas=*=*openblas
  - python=3.11
  - pip
  - pip: [numpy==1.26.4, scipy<1.12, pandas<2.1, scikit-learn<1.4, h5py, jsonargparse, llreval, matplotlib, pyyaml, six, soundfile, tqdm]
