feldspar_qt_library(session USES analysis batch kit render)
target_link_libraries(feldspar_session PRIVATE nlohmann_json::nlohmann_json)
