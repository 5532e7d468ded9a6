find_package(TBB REQUIRED GLOBAL)

feldspar_library(base)
target_link_libraries(feldspar_base PUBLIC fmt::fmt PRIVATE TBB::tbb ${CMAKE_DL_LIBS})

# SSE2, SSE4, AVX2 and AVX-512 remain; the later extensions add nothing that the kernels use.
find_package(hwy REQUIRED GLOBAL)
add_library(feldspar_vectors INTERFACE)
target_link_libraries(feldspar_vectors INTERFACE hwy::hwy)
target_compile_definitions(feldspar_vectors INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")

# The seam has a source file for each system.
if(WIN32)
  file(GLOB other_system CONFIGURE_DEPENDS os/*_posix.cpp)
  target_link_libraries(feldspar_base PRIVATE advapi32 cfgmgr32)
else()
  file(GLOB other_system CONFIGURE_DEPENDS os/*_windows.cpp)
endif()
file(GLOB seam CONFIGURE_DEPENDS os/*_posix.cpp os/*_windows.cpp)
set_source_files_properties(${seam} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(${other_system} PROPERTIES HEADER_FILE_ONLY ON)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS "FELDSPAR_VERSION=\"${PROJECT_VERSION}\"")
