feldspar_library(engine USES align cpu cuda io)
target_link_libraries(feldspar_engine PRIVATE nlohmann_json::nlohmann_json)
