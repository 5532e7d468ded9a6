feldspar_library(options USES geometry)
