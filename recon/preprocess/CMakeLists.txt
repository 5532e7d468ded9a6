feldspar_library(preprocess USES trajectories)
target_link_libraries(feldspar_preprocess PRIVATE Eigen3::Eigen feldspar_vectors)
# Highway includes this again for each instruction set.
set_source_files_properties(row_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
