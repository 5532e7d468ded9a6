feldspar_qt_library(pages USES session viewer)
