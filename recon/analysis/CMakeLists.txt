find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cairo REQUIRED IMPORTED_TARGET cairo fontconfig)

feldspar_library(analysis USES check io)
target_link_libraries(feldspar_analysis
  PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::cairo tomlplusplus::tomlplusplus)
