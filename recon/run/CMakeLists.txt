feldspar_library(run HEADERS light USES cluster)
target_link_libraries(feldspar_run PRIVATE nlohmann_json::nlohmann_json)
