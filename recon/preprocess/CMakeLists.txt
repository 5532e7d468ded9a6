feldspar_library(preprocess USES trajectories)
