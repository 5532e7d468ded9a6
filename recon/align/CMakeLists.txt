feldspar_library(align USES catalogue)
target_link_libraries(feldspar_align PRIVATE Eigen3::Eigen)
