find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h commands/*.cpp commands/*.h)
add_executable(feldspar ${sources})
target_link_libraries(feldspar PRIVATE feldspar::analysis feldspar::batch CLI11::CLI11)
# Nothing here is hot. CLI11 is compiled once, in cli11.cpp, instead of in every command.
target_compile_options(feldspar PRIVATE -O0)
target_compile_definitions(feldspar PRIVATE CLI11_COMPILE)
set_target_properties(feldspar PROPERTIES UNITY_BUILD ${FELDSPAR_BATCHES} UNITY_BUILD_BATCH_SIZE 16)
set_source_files_properties(cli11.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

install(TARGETS feldspar)
