feldspar_library(simulate USES io)
