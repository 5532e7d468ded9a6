# The functions that the folders of ui/ and tests/ui/ declare their targets with.

find_package(Qt6 REQUIRED COMPONENTS Core Widgets OpenGLWidgets Svg Test)

# This code waits for people and leaves the arithmetic to recon/ and render/.
feldspar_precompiled(window window -O0 Qt6::Widgets)
# Qt's `slots` and `emit` would clash with oneTBB's names; write Q_SIGNALS and Q_EMIT.
target_compile_definitions(precompiled_window PRIVATE QT_NO_KEYWORDS)

# feldspar_library(), with moc.
function(feldspar_qt_library name)
  feldspar_library(${name} HEADERS window ${ARGN})
  set_target_properties(feldspar_${name} PROPERTIES AUTOMOC ON)
  target_compile_definitions(feldspar_${name} PUBLIC QT_NO_KEYWORDS)
  target_link_libraries(feldspar_${name} PUBLIC Qt6::Widgets)
endfunction()

# feldspar_test(), with a QApplication on a private X server that has software OpenGL.
function(feldspar_window_test name)
  set(CMAKE_TEST_LAUNCHER "${PROJECT_SOURCE_DIR}/tests/ui/with-display")
  feldspar_test(${name} feldspar::window_test_main ${ARGN} HEADERS window)
  # Qt would put the checkout's path into the flags, and ccache would miss in every other checkout.
  set_target_properties(${name}_tests PROPERTIES QT_SKIP_DEFAULT_TESTCASE_DIRS ON)
endfunction()
