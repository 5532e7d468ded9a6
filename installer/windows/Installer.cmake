# The Windows programs' manifest, the DLLs that go beside them, and the NSIS installer.

set(programs feldspar)
if(FELDSPAR_WORKSTATION)
  list(APPEND programs feldspar-workstation)
  set_target_properties(feldspar-workstation PROPERTIES WIN32_EXECUTABLE ON)
  install(IMPORTED_RUNTIME_ARTIFACTS Qt6::QWindowsIntegrationPlugin DESTINATION bin/platforms)
  set(CPACK_PACKAGE_EXECUTABLES feldspar-workstation Feldspar)
endif()
foreach(program IN LISTS programs)
  target_sources(${program} PRIVATE "${CMAKE_CURRENT_LIST_DIR}/feldspar.manifest")
endforeach()

cmake_path(CONVERT "${CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST dll_folders)
list(TRANSFORM dll_folders APPEND /bin)
if(FELDSPAR_CUDA)
  # It is loaded when needed, so no program lists it. CUDA 13 moved it to bin/x64.
  find_file(CUFFT_DLL NAMES cufft64_12.dll cufft64_11.dll REQUIRED NO_DEFAULT_PATH
    PATHS "${CUDAToolkit_BIN_DIR}" ${dll_folders} PATH_SUFFIXES x64)
  install(FILES "${CUFFT_DLL}" DESTINATION bin)
endif()

install(CODE "set(dll_folders \"${dll_folders}\")")
install(CODE [[
  cmake_policy(VERSION 3.29)
  file(GLOB programs "${CMAKE_INSTALL_PREFIX}/bin/*.exe")
  file(GLOB plugins "${CMAKE_INSTALL_PREFIX}/bin/platforms/*.dll")
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} MODULES ${plugins}
    DIRECTORIES ${dll_folders} RESOLVED_DEPENDENCIES_VAR dlls
    PRE_EXCLUDE_REGEXES "^api-ms-" "^ext-ms-"
    POST_EXCLUDE_REGEXES "[/\\][Ss]ystem32[/\\]")
  file(INSTALL ${dlls} DESTINATION "${CMAKE_INSTALL_PREFIX}/bin")
]])
include(InstallRequiredSystemLibraries)

set(CPACK_GENERATOR NSIS ZIP)
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_VENDOR Feldspar)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Cone-beam CT reconstruction")
set(CPACK_PACKAGE_INSTALL_DIRECTORY Feldspar)
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_NSIS_ENABLE_UNINSTALL_BEFORE_INSTALL ON)
set(CPACK_NSIS_MANIFEST_DPI_AWARE ON)
include(CPack)
