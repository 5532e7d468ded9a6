# The cross-compiler of tests/windows/cross, which creates this environment by itself.
name: feldspar-mingw
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_impl_win-64=15
