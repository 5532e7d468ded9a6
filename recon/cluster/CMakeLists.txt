find_path(MPI_HEADER_FOLDER mpi.h)

feldspar_library(cluster HEADERS light USES diagnostics)
target_link_libraries(feldspar_cluster PUBLIC nlohmann_json::nlohmann_json)
if(MPI_HEADER_FOLDER AND NOT WIN32)
  # Only the header is used; the library is loaded under mpirun, so that a desktop needs none.
  target_include_directories(feldspar_cluster SYSTEM PRIVATE ${MPI_HEADER_FOLDER})
  set_source_files_properties(no_mpi.cpp PROPERTIES HEADER_FILE_ONLY ON)
else()
  set_source_files_properties(mpi_link.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
