feldspar_qt_library(ui_viewer)
target_link_libraries(feldspar_ui_viewer PUBLIC feldspar::io feldspar::render feldspar::style feldspar::tasks)
