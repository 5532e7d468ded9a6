feldspar_qt_library(pages USES analysis session viewer)
