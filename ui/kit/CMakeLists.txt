feldspar_qt_library(kit USES volume)
target_link_libraries(feldspar_kit PRIVATE Qt6::Svg)

file(GLOB icons CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/resources/icons/*.svg")
qt_add_resources(feldspar_kit icons BASE "${PROJECT_SOURCE_DIR}/resources"
  FILES ${icons} "${PROJECT_SOURCE_DIR}/resources/feldspar.svg")
