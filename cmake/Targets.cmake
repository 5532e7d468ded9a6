# Compiler settings, and the functions that every folder declares its target with.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

if(MSVC)
  set(conforming /utf-8 /Zc:__cplusplus /Zc:preprocessor /bigobj)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${conforming};/permissive->")
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _CRT_SECURE_NO_WARNINGS)
else()
  # Designated initialisers leave out fields on purpose.
  set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings};-fno-math-errno>")
  add_link_options(LINKER:--as-needed)
endif()
if(FELDSPAR_SANITIZE)
  add_compile_options(-fsanitize=${FELDSPAR_SANITIZE} -fno-sanitize-recover=all -g1 -O1)
  add_link_options(-fsanitize=${FELDSPAR_SANITIZE})
endif()

# A static library feldspar::NAME of every source in and below the current folder.
function(feldspar_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu *.h)
  add_library(feldspar_${name} STATIC ${sources})
  add_library(feldspar::${name} ALIAS feldspar_${name})
  target_include_directories(feldspar_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
endfunction()

# A GoogleTest program of every source in the current folder.
function(feldspar_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")
  # Optimising assertions triples their compile time and buys nothing.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE feldspar::test_support ${ARGN})
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES PROPERTIES TIMEOUT 600
    # Tests stay out of the run history and tuning of whoever runs them.
    ENVIRONMENT "XDG_STATE_HOME=${PROJECT_BINARY_DIR}/test-state")
endfunction()
