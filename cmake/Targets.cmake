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
  # Programs get -fPIC too, to share precompiled headers with the libraries.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings};-fno-math-errno;-fPIC>")
  add_link_options(LINKER:--as-needed)
endif()
if(FELDSPAR_SANITIZE)
  add_compile_options(-fsanitize=${FELDSPAR_SANITIZE} -fno-sanitize-recover=all -g1 -O1)
  # With its checks in place, GCC doubts the code of std::regex.
  add_compile_options(-Wno-maybe-uninitialized)
  add_link_options(-fsanitize=${FELDSPAR_SANITIZE})
endif()

find_package(fmt REQUIRED GLOBAL)

# Most of a compiler's time goes to the same few headers. So they are parsed once for each kind of
# target, and a target's sources are compiled in batches.
function(feldspar_precompiled kind header level)
  set(target precompiled_${kind})
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/${target}.cpp" CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/${target}.cpp")
  target_precompile_headers(${target} PRIVATE "${PROJECT_SOURCE_DIR}/cmake/precompiled/${header}.h")
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(${target} PRIVATE ${level})
  set_target_properties(${target} PROPERTIES OPTIMISATION "${level}")
  target_link_libraries(${target} PRIVATE fmt::fmt ${ARGN})
endfunction()
feldspar_precompiled(engine engine "")
# For code without hot loops, whose templates take long to optimise.
feldspar_precompiled(light engine -O1)

function(feldspar_batched target kind)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${FELDSPAR_BATCHES} UNITY_BUILD_BATCH_SIZE 16 UNITY_BUILD_RELOCATABLE ON)
  get_target_property(level precompiled_${kind} OPTIMISATION)
  target_compile_options(${target} PRIVATE ${level})
  if(FELDSPAR_BATCHES)
    target_precompile_headers(${target} REUSE_FROM precompiled_${kind})
  endif()
endfunction()

# A static library feldspar::NAME of every source in and below the current folder. HEADERS names
# the kind of its precompiled headers. It may include the libraries that it USES, and what those use.
function(feldspar_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" HEADERS USES)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu *.h)
  add_library(feldspar_${name} STATIC ${sources})
  add_library(feldspar::${name} ALIAS feldspar_${name})
  target_include_directories(feldspar_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  list(TRANSFORM arg_USES PREPEND feldspar::)
  target_link_libraries(feldspar_${name} PUBLIC ${arg_USES})
  if(NOT arg_HEADERS)
    set(arg_HEADERS engine)
  endif()
  feldspar_batched(feldspar_${name} ${arg_HEADERS})
  list(FILTER sources INCLUDE REGEX "[.]cu$")
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# A GoogleTest program of every source in the current folder.
function(feldspar_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" HEADERS "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")
  
  target_link_libraries(${name}_tests PRIVATE feldspar::test_support ${arg_UNPARSED_ARGUMENTS})
  if(NOT arg_HEADERS)
    set(arg_HEADERS tests)
  endif()
  feldspar_batched(${name}_tests ${arg_HEADERS})
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES PROPERTIES TIMEOUT 600
    # Tests stay out of the run history and tuning of whoever runs them.
    ENVIRONMENT "XDG_STATE_HOME=${PROJECT_BINARY_DIR}/test-state")
endfunction()

# A program of one source that only the target `benchmarks` builds. The lint parses it every time.
function(feldspar_benchmark name)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")
  target_link_libraries(${name} PRIVATE feldspar::test_support ${ARGN})
  add_dependencies(benchmarks ${name})
endfunction()
