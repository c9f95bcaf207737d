# conda env create -f environment.yml (or micromamba), activate it, then: snakemake --cores N
name: langevin-averaging
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r requirements.lock
      - -e .
