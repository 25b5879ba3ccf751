# conda env create --file envs/conda.yaml
name: vtspeaker
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.15
  - pip
  - pip:
      - --requirement requirements.txt
      - --editable ..
