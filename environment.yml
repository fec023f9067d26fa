# For macOS, Windows, Arm, or Python 3.12 and later, where PyPI has no PyBullet wheel:
#   conda env create -f environment.yml
#   conda activate stacko
#   stacko play
name: stacko
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pybullet>=3.2.5
  - pip
  - pip:
      - -e .
