feldspar_library(align USES catalogue)
