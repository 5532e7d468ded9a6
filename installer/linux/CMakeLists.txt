# What a package holds beside the programs. installer/package installs all into stage/, and CPack
# packs that folder twice.

set(environment "${CMAKE_PREFIX_PATH}")
set(documents share/doc/feldspar)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/LICENSE"
  DESTINATION ${documents})
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION ${documents})
install(FILES qt.conf DESTINATION bin)
install(FILES fonts.conf DESTINATION share/feldspar/fonts)
add_library(packaged_fonts OBJECT packaged_fonts.cpp)
target_sources(feldspar PRIVATE $<TARGET_OBJECTS:packaged_fonts>)
target_sources(feldspar-workstation PRIVATE $<TARGET_OBJECTS:packaged_fonts>)
install(PROGRAMS add-to-desktop DESTINATION .)

set(shells bash zsh fish)
set(scripts bash-completion/completions/feldspar zsh/vendor-completions/_feldspar
  fish/vendor_completions.d/feldspar.fish)
foreach(shell script IN ZIP_LISTS shells scripts)
  cmake_path(GET script PARENT_PATH folder)
  cmake_path(GET script FILENAME name)
  add_custom_command(OUTPUT ${name}.${shell} COMMAND feldspar completion ${shell} > ${name}.${shell}
    DEPENDS feldspar)
  add_custom_target(${shell}_completion ALL DEPENDS ${name}.${shell})
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}.${shell}" DESTINATION share/${folder}
    RENAME ${name})
endforeach()

# No linker knows of these: they are loaded at run time.
set(plugins iconengines/libqsvgicon imageformats/libqjpeg imageformats/libqsvg
  platforminputcontexts/libcomposeplatforminputcontextplugin
  platforminputcontexts/libibusplatforminputcontextplugin platforms/libqoffscreen platforms/libqxcb
  xcbglintegrations/libqxcb-egl-integration xcbglintegrations/libqxcb-glx-integration)
foreach(plugin IN LISTS plugins)
  cmake_path(GET plugin PARENT_PATH folder)
  list(APPEND contents --add "${environment}/lib/qt6/plugins/${plugin}.so" lib/plugins/${folder})
endforeach()
foreach(font DejaVuSans Ubuntu-B Ubuntu-R)
  list(APPEND contents --add "${environment}/fonts/${font}.ttf" share/feldspar/fonts)
endforeach()
file(REAL_PATH "${CUDA_cufft_LIBRARY}" cufft)
string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" cufft "${cufft}")
list(APPEND contents --add "${cufft}" lib)

list(APPEND contents --compiled-in ${compiled_in} "${environment}/include/CLI/CLI.hpp")

set(depends_file "${CMAKE_CURRENT_BINARY_DIR}/debian-depends.txt")
install(CODE "
  set(contents [[${contents}]])
  execute_process(
    COMMAND \"\$ENV{FELDSPAR_PACKAGING_ENV}/bin/python\" -B
      [[${CMAKE_CURRENT_SOURCE_DIR}/bundle.py]]
      \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\" --environment [[${environment}]] \${contents}
    OUTPUT_FILE [[${depends_file}]] COMMAND_ERROR_IS_FATAL ANY)")

# The .deb lives in /opt, and is linked into the places where the system looks.
set(system_links "${CMAKE_CURRENT_BINARY_DIR}/system-links")
list(TRANSFORM scripts PREPEND share/)
foreach(path bin/feldspar bin/feldspar-workstation share/applications/feldspar.desktop
    share/icons/hicolor/scalable/apps/feldspar.svg ${documents} ${scripts})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY "${system_links}/usr/${folder}")
  file(CREATE_LINK /opt/feldspar/${path} "${system_links}/usr/${path}" SYMBOLIC)
endforeach()

set(cuda cuda${CUDAToolkit_VERSION_MAJOR})
set(CPACK_GENERATOR TZST DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_THREADS 0)
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_PACKAGE_NAME feldspar-${cuda})
set(CPACK_PACKAGE_FILE_NAME feldspar-${PROJECT_VERSION}-${cuda}-linux-x86_64)
set(CPACK_PACKAGE_CONTACT "The Feldspar project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Workstation and command line for cone-beam CT")
set(CPACK_PACKAGE_DESCRIPTION "Aligns, reconstructs and shows cone-beam CT scans, on the CPU or,
with NVIDIA's driver for CUDA ${CUDAToolkit_VERSION_MAJOR}, on the GPU.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE amd64)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# One CUDA version's package takes the place of the other's.
set(CPACK_DEBIAN_PACKAGE_PROVIDES feldspar)
set(CPACK_DEBIAN_PACKAGE_CONFLICTS "feldspar-cuda12, feldspar-cuda13")
set(CPACK_DEBIAN_PACKAGE_REPLACES "feldspar-cuda12, feldspar-cuda13")
set(CPACK_INSTALL_CMAKE_PROJECTS "")
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_BINARY_DIR}/layout.cmake")
configure_file(layout.cmake.in layout.cmake @ONLY)
include(CPack)
