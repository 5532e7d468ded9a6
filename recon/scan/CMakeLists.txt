feldspar_library(scan USES options)
