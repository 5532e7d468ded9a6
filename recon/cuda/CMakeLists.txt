if(NOT FELDSPAR_CUDA)
  add_library(feldspar_cuda STATIC absent.cpp device/card_choice.cpp fbp/tile_choice.cpp)
  add_library(feldspar::cuda ALIAS feldspar_cuda)
  target_link_libraries(feldspar_cuda PUBLIC feldspar::methods)
  return()
endif()

feldspar_library(cuda USES methods)
set_source_files_properties(absent.cpp PROPERTIES HEADER_FILE_ONLY ON)
# The runtime is linked statically and cuFFT is loaded when needed, so the programs start with
# neither a driver nor cuFFT.
target_link_libraries(feldspar_cuda PRIVATE CUDA::cudart_static)
list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
set_source_files_properties(device/device_query.cpp PROPERTIES
  COMPILE_DEFINITIONS "FELDSPAR_CUDA_ARCHITECTURES=\"${architectures}\"")
