feldspar_library(methods USES preprocess volume)
