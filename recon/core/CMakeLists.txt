find_package(fmt REQUIRED GLOBAL)
find_package(TBB REQUIRED GLOBAL)

feldspar_library(core)
# -O2 leaves its loop over every pixel unvectorised.
set_source_files_properties(pixel_census.cpp PROPERTIES COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-O3>")
target_link_libraries(feldspar_core PUBLIC fmt::fmt PRIVATE TBB::tbb ${CMAKE_DL_LIBS})
