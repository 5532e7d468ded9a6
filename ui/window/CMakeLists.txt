feldspar_qt_library(window USES pages)
