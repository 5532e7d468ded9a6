# Uses QtCore alone, so that it runs on machines with no display.
feldspar_qt_library(jobs)
target_link_libraries(feldspar_jobs PUBLIC feldspar::tasks feldspar::recon feldspar::profile feldspar::io)
