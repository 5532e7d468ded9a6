find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cairo REQUIRED IMPORTED_TARGET cairo fontconfig)
find_package(VTK 9.7 REQUIRED COMPONENTS CommonCore CommonDataModel FiltersCore)
find_package(embree 4 REQUIRED)
find_package(nanoflann REQUIRED)

feldspar_library(analysis USES check io)
# Its loops over voxels are left to the compiler to vectorise.
if(NOT FELDSPAR_SANITIZE)
  target_compile_options(feldspar_analysis PRIVATE $<$<CXX_COMPILER_ID:GNU>:-O3>)
endif()
target_link_libraries(feldspar_analysis
  PRIVATE Eigen3::Eigen embree nanoflann::nanoflann nlohmann_json::nlohmann_json OpenSSL::Crypto
    PkgConfig::cairo tomlplusplus::tomlplusplus VTK::CommonCore VTK::CommonDataModel VTK::FiltersCore)
