feldspar_test(library feldspar_shared)

# A sanitized library cannot be loaded by a plain program.
if(NOT WIN32 AND NOT FELDSPAR_SANITIZE)
  add_test(NAME Library.InstallsAndBuildsItsExample
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/installed" "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}"
            "${CMAKE_CXX_COMPILER}" "${CMAKE_NM}")
endif()
