# Qt loads it into the real feldspar-workstation; see window.py.
add_library(remote_control MODULE remote_control.cpp)
set_target_properties(remote_control PROPERTIES
  AUTOMOC ON
  QT_SKIP_DEFAULT_TESTCASE_DIRS ON
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")
target_compile_options(remote_control PRIVATE -O0)
target_include_directories(remote_control PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(remote_control PRIVATE Qt6::Widgets Qt6::Test)
