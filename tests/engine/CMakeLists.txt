feldspar_test(engine feldspar::diagnostics)
target_compile_definitions(engine_tests PRIVATE "ENGINE_SAMPLES=\"${CMAKE_CURRENT_SOURCE_DIR}/samples\"")
