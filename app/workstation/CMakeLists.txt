add_executable(feldspar-workstation main.cpp arguments.cpp)
target_compile_options(feldspar-workstation PRIVATE -O0)
feldspar_batched(feldspar-workstation window)

target_link_libraries(feldspar-workstation PRIVATE feldspar::window)

install(TARGETS feldspar-workstation)
install(FILES "${PROJECT_SOURCE_DIR}/resources/feldspar.desktop" DESTINATION share/applications)
install(FILES "${PROJECT_SOURCE_DIR}/resources/feldspar.svg"
  DESTINATION share/icons/hicolor/scalable/apps)
