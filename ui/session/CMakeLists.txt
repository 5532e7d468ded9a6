feldspar_qt_library(session USES run kit)
