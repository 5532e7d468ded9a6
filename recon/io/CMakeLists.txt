# Only ITK's readers: its FFT module would bring FFTW.
set(itk_readers ITKIOBMP ITKIOMeta ITKIONIFTI ITKIONRRD ITKIOPNG)
find_package(ITK REQUIRED COMPONENTS ${itk_readers} ITKGDCM ITKNIFTI)
find_package(HDF5 REQUIRED COMPONENTS C)
# These are the flags that HDF5 itself was built with, and would void the precompiled headers.
set_target_properties(HDF5::HDF5 PROPERTIES INTERFACE_COMPILE_DEFINITIONS "")
find_package(libjpeg-turbo REQUIRED)  # It comes with libtiff.
find_package(pugixml REQUIRED)
find_package(TIFF REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd REQUIRED)  # It comes with libtiff too.
find_library(ICONV_LIBRARY iconv REQUIRED)

feldspar_library(io USES catalogue)
target_include_directories(feldspar_io SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_libraries(feldspar_io
  PRIVATE ${itk_readers} gdcmMSFF ITKniftiio itksys HDF5::HDF5 pugixml::pugixml TIFF::TIFF
          tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json ZLIB::ZLIB
          libjpeg-turbo::turbojpeg zstd::libzstd_shared ${ICONV_LIBRARY})
