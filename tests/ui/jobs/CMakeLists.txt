feldspar_test(jobs feldspar::session HEADERS window)
target_compile_definitions(jobs_tests PRIVATE SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
