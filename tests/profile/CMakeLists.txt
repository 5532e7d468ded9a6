feldspar_test(profile feldspar::diagnostics nlohmann_json::nlohmann_json)
target_compile_definitions(profile_tests PRIVATE "FELDSPAR_SOURCE=\"${PROJECT_SOURCE_DIR}\"")
