# What builds the Python package beside the build environment. installer/python/stage puts in the
# version of Python whose headers it needs.
name: feldspar-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - hatchling=1
  - license-expression=30
  - nanobind=2
  - patchelf
  - pyelftools
