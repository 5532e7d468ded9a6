feldspar_qt_library(window USES pages)

file(GLOB_RECURSE manual CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*")
qt_add_resources(feldspar_window manual PREFIX /manual BASE "${PROJECT_SOURCE_DIR}/docs" FILES ${manual})
