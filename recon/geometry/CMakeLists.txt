feldspar_library(geometry USES base)
target_link_libraries(feldspar_geometry PRIVATE Eigen3::Eigen)
