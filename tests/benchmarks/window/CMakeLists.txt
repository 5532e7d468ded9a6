add_executable(preview_benchmark preview_benchmark.cpp)
target_link_libraries(preview_benchmark PRIVATE feldspar::jobs)

add_executable(window_benchmark window_benchmark.cpp)
target_link_libraries(window_benchmark PRIVATE feldspar::window)

add_executable(memory_benchmark memory_benchmark.cpp)
target_link_libraries(memory_benchmark PRIVATE feldspar::window)

foreach(target preview_benchmark window_benchmark memory_benchmark)
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE feldspar::test_support)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")
endforeach()
