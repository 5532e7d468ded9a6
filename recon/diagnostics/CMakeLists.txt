feldspar_library(diagnostics HEADERS light USES engine simulate)
target_link_libraries(feldspar_diagnostics PRIVATE nlohmann_json::nlohmann_json)
if(FELDSPAR_CUDA)
  # Only NVML's header is used; the library comes with the driver and is loaded when needed.
  find_package(CUDAToolkit REQUIRED)
  target_include_directories(feldspar_diagnostics SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  set_source_files_properties(machine/nvml.cpp PROPERTIES COMPILE_DEFINITIONS FELDSPAR_HAS_NVML)
endif()
