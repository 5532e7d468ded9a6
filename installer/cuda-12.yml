# CUDA 12, for older cards and drivers, with the newest g++ that its nvcc accepts. Only the kernels
# are compiled by these; everything else comes from environment.yml.
name: feldspar-cuda-12
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-nvml-dev
  - cuda-nvtx-dev
  - libcufft-dev
  - gxx=14
