feldspar_test(quality feldspar::analysis nlohmann_json::nlohmann_json)
target_compile_definitions(quality_tests PRIVATE SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
