feldspar_library(catalogue USES methods)
