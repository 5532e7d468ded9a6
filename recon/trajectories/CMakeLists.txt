feldspar_library(trajectories USES scan)
