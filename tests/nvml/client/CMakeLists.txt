feldspar_test(nvml feldspar::diagnostics)
add_dependencies(nvml_tests nvml_stand_in)
target_compile_definitions(nvml_tests PRIVATE "STAND_IN=\"$<TARGET_FILE:nvml_stand_in>\"")
