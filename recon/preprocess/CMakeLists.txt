feldspar_library(preprocess USES trajectories)
target_link_libraries(feldspar_preprocess PRIVATE Eigen3::Eigen)
