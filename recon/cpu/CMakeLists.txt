find_package(hwy REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(avutil REQUIRED IMPORTED_TARGET GLOBAL libavutil)

feldspar_library(cpu USES methods)
target_link_libraries(feldspar_cpu PRIVATE hwy::hwy PkgConfig::avutil)
# SSE2, SSE4, AVX2 and AVX-512 remain; the later extensions add nothing that these kernels use.
target_compile_definitions(feldspar_cpu PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")
# Highway includes these again for each instruction set.
set_source_files_properties(backprojection.cpp faulty_pixels.cpp forward_projection.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
