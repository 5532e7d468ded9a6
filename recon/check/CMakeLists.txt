feldspar_library(check USES methods)
target_link_libraries(feldspar_check PRIVATE Eigen3::Eigen)
