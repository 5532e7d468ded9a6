feldspar_library(volume USES scan)
