# What installer/package needs beside the build environment.
name: feldspar-packaging
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - license-expression=30
  - patchelf
  - cuda-cuobjdump
