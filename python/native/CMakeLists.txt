# feldspar._native, over the installed library. installer/python/stage builds it.
cmake_minimum_required(VERSION 3.29)
project(FeldsparPython LANGUAGES CXX)

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(Feldspar REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module
  OPTIONAL_COMPONENTS Development.SABIModule)
list(APPEND CMAKE_PREFIX_PATH "${Python_SITELIB}")
find_package(nanobind CONFIG REQUIRED)

# From Python 3.12 on, one module serves every later version.
nanobind_add_module(_native STABLE_ABI NB_DOMAIN feldspar NB_SUPPRESS_WARNINGS module.cpp)
target_link_libraries(_native PRIVATE feldspar::recon)
target_compile_options(_native PRIVATE -Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers)
install(TARGETS _native DESTINATION .)
