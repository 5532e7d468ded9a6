feldspar_qt_library(viewer USES io kit render)
