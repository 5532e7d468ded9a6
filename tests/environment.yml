# What the Python tests need: independent readers, and RTK as the oracle. ./check creates it.
name: feldspar-tests
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - numpy=2
  - pytorch=2.*=cpu_generic*
  - libblas=*=*openblas  # MKL has a function that takes the place of one of RTK's.
  - pip:
      - h5py==3.*
      - itk-rtk==2.7.*
      - mypy==1.*
      - pillow==12.*
      - pydicom==3.*
      - PyQt6==6.*
      - pytest==9.*
      - ruff==0.14.*
      - scikit-image==0.*
      - scipy==1.*
      - SimpleITK==2.*
      - tifffile>=2025
      - zarr==3.*
