find_package(fmt REQUIRED GLOBAL)
find_package(TBB REQUIRED GLOBAL)

feldspar_library(core)
target_link_libraries(feldspar_core PUBLIC fmt::fmt PRIVATE TBB::tbb ${CMAKE_DL_LIBS})
