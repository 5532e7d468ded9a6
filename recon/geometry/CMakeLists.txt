feldspar_library(geometry USES base)
