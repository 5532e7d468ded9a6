feldspar_qt_library(session USES diagnostics kit)
