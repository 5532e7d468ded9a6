feldspar_library(run HEADERS light USES cluster)
